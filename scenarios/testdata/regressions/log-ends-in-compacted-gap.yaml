version: 1
description: A follower cuts its log to an offset that compaction had emptied, and starts with a lower log end.
kafka: 0.10.1
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    auto.leader.rebalance.enable: false
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 2
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 2
    replicas: 3
    config:
      min.insync.replicas: 2
  billing-results:
    partitions: 2
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 20
    keys: 10
    config:
      acks: all
      buffer.memory: 20000
      max.block.ms: 0
      partitioner.class: org.apache.kafka.clients.producer.RoundRobinPartitioner
      request.timeout.ms: 2000
      retries: 2
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 3
    processing: 20ms
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
        request.timeout.ms: 3000
duration: 20s
faults:
  - {at: 2s, when: compaction, after: 149.555ms, power-loss: it, for: 296.583ms, optional: true}
  - {at: 6.079805s, when: isr-proposal, pause: it, for: 245.334ms, optional: true}
  - {at: 6.461494s, when: isr-shrink, after: 260us, pause: controller, for: 247.145ms, optional: true}
  - {at: 6.637172s, when: isr-proposal, after: 1.362ms, stop: followers(billing-results/1), for: 12.882543s, optional: true}
  - {at: 6.905577s, when: fence, after: 121.435ms, pause: follower(billing-results/0), for: 146.071ms, optional: true}
  - {at: 7.754369s, pause: leader(billing-results/1), for: 199.867ms, optional: true}
  - {at: 8.748464s, pause: producer/checkout, for: 6.666777s, optional: true}
  - {at: 8.907356s, pause: leader(billing-results/1), for: 133.338ms, optional: true}
  - {at: 8.972691s, pause: leader(orders/0), for: 693.625ms, optional: true}
seed: 33020111
seeds: 1
expect:
  verdict: [held, permitted]
