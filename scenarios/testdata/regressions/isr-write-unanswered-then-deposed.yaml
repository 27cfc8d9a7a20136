version: 1
description: A deposed leader commits without the follower that its unanswered write had added to the ISR.
kafka: 0.8.2
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 2
    replica.fetch.wait.max.ms: 1000
    replica.lag.time.max.ms: 6000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 3000
hardware:
  network: same-zone
  disk: hdd
topics:
  orders:
    partitions: 2
    replicas: 2
    config:
      flush.messages: 50
producers:
  checkout:
    topic: orders
    client: scala
    rate: 5
    arrivals: even
    size: 100
    keys: 200
    config:
      batch.num.messages: 5
      message.send.max.retries: 20
      producer.type: async
      queue.buffering.max.ms: 1000
      request.required.acks: 1
      request.timeout.ms: 2000
      send.buffer.bytes: 4096
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups: {}
duration: 30s
faults:
  - {at: 3s, when: isr-expand, reset: broker/3, optional: true}
  - {at: 3.891716s, slow: controller, from: [broker/2], by: 1.241038s, for: 13.900772s, optional: true}
  - {at: 4.007998s, when: isr-expand, slow: leader(orders/1), from: [brokers, controller, clients], by: 2.441424s, for: 261.15ms, optional: true}
  - {at: 4.737368s, slow: broker/2, from: [clients], by: 640.338ms, for: 4.266917s, optional: true}
  - {at: 5.169919s, when: commit, slow: follower(orders/1), by: 141.332ms, for: 1.401605s, optional: true}
  - {at: 6.02671s, slow: follower(orders/0), by: 1.641141s, for: 4.236427s, optional: true}
  - {at: 7.056975s, wipe: followers(orders/0), for: 19.152422s, optional: true}
  - {at: 7.058348s, slow: leader(orders/0), by: 235.162ms, for: 277.797ms, optional: true}
  - {at: 10.622475s, slow: leader(orders/0), by: 235.162ms, for: 277.797ms, optional: true}
seed: 670361445
seeds: 1
expect:
  verdict: [held, permitted]
