version: 1
description: A wiped quorum makes a topic at a position that its old log also had, and then deletes the topic.
kafka: "4.3"
cluster:
  brokers: 2
  metadata: kraft
  controllers: {combined: [1]}
  disks: 3
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 2
    replica.fetch.wait.max.ms: 1000
    replica.lag.time.max.ms: 3000
    unclean.leader.election.enable: false
  nodes:
    2:
      disks: 2
hardware:
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 1
    replicas: 2
    config:
      retention.ms: 5000
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 40
    arrivals: even
    size: 20
    keys: 200
    config:
      batch.num.messages: 1
      enable.idempotence: true
groups:
  billing:
    client: sarama
    members: 2
    commit: with-result
    config:
      Consumer.Group.Heartbeat.Interval: 1s
      Consumer.Group.Session.Timeout: 6s
      Consumer.IsolationLevel: ReadCommitted
      Consumer.Offsets.AutoCommit.Interval: 500ms
      Consumer.Offsets.Initial: OffsetOldest
  audit:
    members: 3
    processing: 10ms
    commit: after-processing
    config:
      auto.offset.reset: latest
      group.instance.id: instance
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      partition.assignment.strategy: org.apache.kafka.clients.consumer.StickyAssignor
      session.timeout.ms: 6000
duration: 30s
faults:
  - {at: 1.5s, isolate: followers(orders/0), for: 7.729073s, optional: true}
  - {at: 9.229073s, kill: leader(orders/0), for: 15.458147s, optional: true}
  - {at: 10.806253s, when: rebalance, kill: it, for: 1.289659s, optional: true}
  - {at: 13.043865s, disk-error: disk/2/1, for: 9.097746s, optional: true}
  - {at: 13.531475s, disk-error: disk/1/1, for: 18.075385s, optional: true}
  - {at: 13.579632s, when: isr-expand, after: 244us, kill: consumer/audit/2, for: 316.143ms, optional: true}
  - {at: 15.458147s, elect-unclean: orders/0, optional: true}
  - {at: 16.376399s, delete-topic: orders, optional: true}
  - {at: 16.688547s, create-topic: orders, optional: true}
  - {at: 17.230794s, when: commit, power-loss: consumer/billing/1, pages: random, for: 18.004676s, optional: true}
  - {at: 18.747485s, when: static-replaced, power-loss: it, for: 6.232328s, optional: true}
  - {at: 19.353335s, stop: consumer/audit/2, for: 323.334ms, optional: true}
  - {at: 20.93111s, stop: consumer/audit/3, for: 351.754ms, optional: true}
  - {at: 21.425777s, isolate: broker/1, from: [controllers], for: 1.691386s, optional: true}
  - {at: 21.425777s, wipe: disk/1/1, for: 1.691386s, optional: true}
  - {at: 22.522152s, disk-error: disk/2/2, for: 1.190898s, optional: true}
  - {at: 22.937955s, delete-topic: orders, optional: true}
  - {at: 24.277517s, power-loss: leader(orders/0), for: 6.095599s, optional: true}
  - {at: 24.904968s, kill: leader(orders/0), for: 216.826ms, optional: true}
  - {at: 25.517089s, kill: consumer/audit/2, for: 373.936ms, optional: true}
seed: 415051660
seeds: 1
expect:
  verdict: [held, permitted]
