version: 1
description: A deposed coordinator goes on taking commits after an unclean election.
kafka: 0.10.2
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
topics:
  orders:
    partitions: 2
    replicas: 3
    config:
      flush.messages: 2
      retention.ms: 15000
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: poisson
    size: 700
    config:
      acks: all
      linger.ms: 500
      max.in.flight.requests.per.connection: 2
      metadata.max.age.ms: 3600000
      retries: 2
  returns:
    topic: orders
    rate: 10
    arrivals: even
    size: 20
    config:
      acks: 0
      linger.ms: 200
      request.timeout.ms: 5000
      retries: 2
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 3
    processing: 20ms
    commit: after-processing
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      max.poll.records: 10
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 12.962489s, power-loss: brokers, pages: random, for: 2.594ms, optional: true}
  - {at: 13.051449s, when: follow, kill: consumer/billing/3, for: 780.791ms, optional: true}
  - {at: 13.083146s, when: isr-shrink, after: 563us, kill: consumer/billing/3, for: 9.365897s, optional: true}
  - {at: 13.265086s, when: isr-expand, after: 469.433ms, kill: consumer/billing/2, for: 8.499882s, optional: true}
  - {at: 13.343292s, kill: controller, for: 7.943628s, optional: true}
  - {at: 13.761319s, kill: broker/3, for: 8.657498s, optional: true}
  - {at: 15.264649s, kill: consumer/billing/2, for: 405.456ms, optional: true}
  - {at: 15.692702s, when: commit, kill: it, for: 34.608287s, optional: true}
  - {at: 16.059666s, kill: leader(orders/1), for: 10.363299s, optional: true}
  - {at: 16.181893s, when: follow, kill: consumer/billing/1, for: 37.352513s, optional: true}
  - {at: 16.252884s, slow-disk: broker/2, by: 418.321ms, for: 11.341568s, optional: true}
  - {at: 16.30617s, kill: consumer/billing/3, for: 4.656403s, optional: true}
  - {at: 16.488032s, stop: broker/3, for: 489.244ms, optional: true}
  - {at: 20.676983s, power-loss: broker/1, pages: prefix, for: 721.409ms, optional: true}
  - {at: 39.503246521s, isolate: broker/1, for: 8.983254s, optional: true}
seed: 504729366
seeds: 1
expect:
  verdict: [held, permitted]
