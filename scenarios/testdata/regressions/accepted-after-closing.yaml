version: 1
description: A connection is established just before its broker stops listening.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  disks: 2
  config:
    log.cleaner.backoff.ms: 3000
    log.dir.failure.timeout.ms: 1000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 7000
    metadata.log.dir: /metadata
    min.insync.replicas: 2
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 3
    replicas: 3
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 40
    arrivals: poisson
    size: 700
    keys: 200
    config:
      enable.idempotence: true
groups:
  billing:
    members: 3
    style: spout
    commit: after-processing
    pipeline: {failures: 5%}
    config:
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      partition.assignment.strategy: org.apache.kafka.clients.consumer.RoundRobinAssignor
      session.timeout.ms: 6000
  audit:
    members: 2
    processing: 20ms
    commit: before-processing
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      max.poll.records: 1
      partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 9.205011s, pause: consumer/billing/1, for: 6.785618s, optional: true}
  - {at: 10.752097s, when: rebalance, pause: consumer/billing/3, for: 8.216114s, optional: true}
  - {at: 14.440171s, pause: consumer/audit/1, for: 155.03ms, optional: true}
  - {at: 16.972565s, pause: consumer/billing/2, for: 8.724419s, optional: true}
  - {at: 19.861718s, when: follow, after: 684us, kill: consumer/billing/1, for: 31.801632s, optional: true}
  - {at: 20.587675s, kill: consumer/billing/3, for: 1.366299s, optional: true}
  - {at: 26.671418s, when: recovery, pause: consumer/audit/2, for: 11.421354s, optional: true}
  - {at: 27.306799s, pause: consumer/billing/3, for: 9.990595s, optional: true}
  - {at: 33.287017s, kill: consumer/billing/1, for: 70.748ms, optional: true}
  - {at: 40.334755s, kill: consumer/audit/2, for: 50.518ms, optional: true}
  - {at: 42.288813s, kill: consumer/audit/2, for: 36.64235s, optional: true}
  - {at: 46.455159s, kill: consumer/audit/2, for: 748.449ms, optional: true}
  - {at: 47.999306s, wipe: disk/1/1, for: 12.688165s, optional: true}
seed: 51000955
hardware: {startup: instant}
seeds: 1
expect:
  verdict: [held, permitted]
