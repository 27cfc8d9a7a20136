version: 1
description: A replica's high watermark checkpoint dates from a write that was lost, and covers a later write that was never committed.
kafka: "2.1"
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    leader.imbalance.check.interval.seconds: 2
    leader.imbalance.per.broker.percentage: 50
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 3000
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      flush.messages: 5
  audit-results:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 100
    keys: 200
    config:
      acks: all
      delivery.timeout.ms: 6000
      enable.idempotence: true
      linger.ms: 200
      metadata.max.age.ms: 2000
      request.timeout.ms: 2000
      transactional.id: checkout
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    processing: 20ms
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 10
      session.timeout.ms: 6000
  audit:
    topics: [orders]
    members: 2
    processing: 20ms
    config:
      auto.offset.reset: earliest
      fetch.min.bytes: 1000000
      isolation.level: read_committed
    output:
      topic: audit-results
      config:
        acks: all
        request.timeout.ms: 3000
        transaction.timeout.ms: 8000
        transactional.id: audit
duration: 60s
faults:
  - {at: 15.174548s, when: election, wipe: coordinator(billing), for: 427.464ms, optional: true}
  - {at: 15.586758s, reset: leader(audit-results/0), optional: true}
  - {at: 15.603486s, when: election, isolate: leader(audit-results/0), from: [controller], one-way: true, for: 838.714ms, optional: true}
  - {at: 15.621471s, when: election, wipe: coordinator(billing), for: 427.464ms, optional: true}
  - {at: 17.242233s, kill: leader(orders/0), for: 19.004758s, optional: true}
  - {at: 21.442023s, hold: controller, from: [broker/2], for: 8.657526s, optional: true}
  - {at: 21.465149s, when: transaction-decided, after: 8.469ms, stop: broker/3, for: 50.029ms, optional: true}
  - {at: 25.476393s, pause: consumer/billing/2, for: 4.514337s, optional: true}
  - {at: 25.479627s, power-loss: consumer/billing/1, pages: random, for: 7.030284s, optional: true}
  - {at: 25.92285s, corrupt: broker/3, optional: true}
  - {at: 32.392213s, power-loss: brokers, pages: prefix, for: 5.662716s, optional: true}
  - {at: 35.488089s, isolate: follower(orders/0), from: [brokers], for: 17.539115s, optional: true}
  - {at: 35.488408s, when: commit, isolate: broker/2, for: 9.415239s, optional: true}
  - {at: 44.154225s, power-loss: brokers, pages: prefix, for: 123.657ms, optional: true}
  - {at: 53.293973s, disk-full: coordinator(billing), for: 516.411ms, optional: true}
seed: 104030551
seeds: 1
expect:
  verdict: [held, permitted]
