version: 1
description: A leader without producer state takes a later batch, so the producer retries the earlier one in its epoch until it times out.
kafka: "3.9"
cluster:
  brokers: 3
  metadata: kraft
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 5
    log.retention.check.interval.ms: 3000
    log.roll.ms: 7000
    min.insync.replicas: 2
    offsets.topic.num.partitions: 1
    replica.fetch.max.bytes: 2097152
    transaction.partition.verification.enable: false
    transaction.state.log.num.partitions: 1
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 3
    replicas: 3
    config:
      segment.jitter.ms: 2000
      segment.ms: 3000
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 40
    arrivals: even
    size: 100
    config:
      enable.idempotence: true
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 3
    commit: before-processing
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 1
      session.timeout.ms: 6000
  audit:
    members: 1
    rewind: [{at: 20s, to: 0}]
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      partition.assignment.strategy: org.apache.kafka.clients.consumer.RoundRobinAssignor
      session.timeout.ms: 6000
duration: 40s
faults:
  - {at: 4s, when: offset-reset, kill: consumer/billing/1, for: 3.159349s, optional: true}
  - {at: 12.337513s, wipe: broker/2, for: 4.253829s, optional: true}
  - {at: 12.845004s, wipe: broker/1, for: 10.150127s, optional: true}
  - {at: 13.019461s, when: election, wipe: broker/1, for: 774.663ms, optional: true}
  - {at: 13.763297s, when: isr-shrink, after: 160.79ms, wipe: broker/1, for: 537ms, optional: true}
  - {at: 16.500724s, wipe: follower(orders/1), for: 169.821ms, optional: true}
  - {at: 16.618111s, when: isr-proposal, after: 915.124ms, wipe: leader(orders/2), for: 127.017ms, optional: true}
  - {at: 17.21711s, wipe: broker/2, for: 11.679706s, optional: true}
seed: 502
seeds: 1
expect:
  verdict: [held, permitted]
