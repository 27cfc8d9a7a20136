version: 1
description: A group coordinator skips a damaged marker, and waits for that transaction for ever.
kafka: "4.3"
cluster:
  brokers: 2
  metadata: kraft
  config:
    auto.leader.rebalance.enable: false
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 7000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 1
    replicas: 2
    config:
      cleanup.policy: compact,delete
      compression.type: uncompressed
      retention.ms: 15000
      segment.ms: 2000
  invoices:
    partitions: 1
    replicas: 2
  billing-results:
    partitions: 1
    replicas: 2
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 20
    arrivals: poisson
    size: 20
    keys: 10
    partition: 0
    config:
      delivery.timeout.ms: 15000
      partitioner: random
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 20ms
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      partition.assignment.strategy: org.apache.kafka.clients.consumer.StickyAssignor
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
        transaction.timeout.ms: 8000
        transactional.id: billing
duration: 30s
faults:
  - {at: 3s, when: eligible-leader, corrupt: leader(invoices/0), optional: true}
  - {at: 3s, when: batch-expired, after: 409.062ms, pause: brokers, for: 313.562ms, optional: true}
  - {at: 4.998946s, kill: producer/checkout, for: 1.996887s, optional: true}
  - {at: 5.161725s, isolate: leader(orders/0), for: 11.704728s, optional: true}
  - {at: 15.797297s, stop: consumer/billing/2, for: 132.047ms, optional: true}
  - {at: 16.580127s, when: truncation, isolate: leader(billing-results/0), for: 5.943276s, optional: true}
  - {at: 17.009669s, isolate: coordinator(billing), one-way: true, for: 6.050311s, optional: true}
  - {at: 22.066057s, slow: follower(billing-results/0), from: [clients], by: 49.586ms, for: 198.711ms, optional: true}
seed: 112057006
seeds: 1
expect:
  verdict: [held, permitted]
