version: 1
description: A broker never returns, so the high watermark stays below records that acks=1 acknowledged.
kafka: "4.3"
cluster:
  brokers: 5
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    eligible.leader.replicas.version: 0
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 3000
  nodes:
    1:
      kafka: "3.3"
hardware:
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 1
    replicas: 2
  billing-results:
    partitions: 2
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 100
    config:
      acks: 1
      buffer.memory: 40000
      enable.idempotence: false
      retries: 0
  returns:
    topic: orders
    rate: 40
    arrivals: poisson
    size: 20
    keys: 10
    config:
      acks: all
      enable.idempotence: false
      request.timeout.ms: 5000
      retries: 100
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 20ms
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: 1
duration: 30s
faults:
  - {at: 14.297088s, when: recovery, after: 59.767ms, reset: it, from: [brokers, controllers, clients], optional: true}
  - {at: 14.537787s, kill: clients, for: 1.890435s, optional: true}
  - {at: 15.005983s, when: election, reset: clients, from: [broker/2], optional: true}
  - {at: 15.049034s, reset: broker/4, optional: true}
  - {at: 15.156442s, power-loss: follower(billing-results/0), pages: random, for: forever, optional: true}
  - {at: 15.174457s, when: recovery, after: 1.193ms, kill: controller, for: 4.438477s, optional: true}
  - {at: 15.671525s, reset: consumer/billing/1, from: [broker/2], optional: true}
seed: 52009347
seeds: 1
expect:
  verdict: [held, permitted]
