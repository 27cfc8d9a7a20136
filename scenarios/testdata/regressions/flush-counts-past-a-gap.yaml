version: 1
description: A follower's fsync follows a gap that compaction has left.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 20
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
hardware:
  network: same-zone
  disk: nvme
topics:
  orders:
    partitions: 2
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: even
    size: 700
    config:
      acks: all
      enable.idempotence: true
      max.in.flight.requests.per.connection: 1
      request.timeout.ms: 2000
groups:
  billing:
    members: 3
    processing: 20ms
    style: spout
    commit: after-processing
    pipeline: {max-pending: 3, failures: 5%}
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      isolation.level: read_committed
      max.poll.records: 1
      partition.assignment.strategy: org.apache.kafka.clients.consumer.RoundRobinAssignor
duration: 60s
faults:
  - {at: 12.132568s, when: election, reset: leader(orders/1), from: [clients], optional: true}
  - {at: 12.320299s, reset: followers(orders/1), optional: true}
  - {at: 12.771156s, power-loss: brokers, pages: random, for: 2.932061s, optional: true}
  - {at: 12.826381s, power-loss: brokers, pages: prefix, for: 985.531ms, optional: true}
  - {at: 13.041269s, power-loss: broker/2, pages: random, for: 15.403688s, optional: true}
  - {at: 13.10704s, when: isr-proposal, after: 179.158ms, reset: it, from: [controller], optional: true}
  - {at: 13.797892s, reset: coordinator(billing), optional: true}
  - {at: 14.689301s, reset: follower(orders/0), optional: true}
  - {at: 15.112218s, power-loss: broker/1, for: 3.471627s, optional: true}
  - {at: 15.700094s, reset: consumer/billing/1, optional: true}
  - {at: 17.284703s, when: commit, after: 345.549ms, reset: clients, from: [broker/1], optional: true}
  - {at: 28.867916s, wipe: follower(orders/1), for: 8.90953s, optional: true}
seed: 33133100
seeds: 1
expect:
  verdict: [held, permitted]
