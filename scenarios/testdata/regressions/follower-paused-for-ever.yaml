version: 1
description: A follower that is paused for ever keeps records that the partition lost.
kafka: "4.3"
cluster:
  brokers: 4
  metadata: kraft
  controllers: 5
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    unclean.leader.election.enable: false
hardware:
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 7
    replicas: 3
  billing-results:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 10
    arrivals: even
    size: 700
    config:
      delivery.timeout.ms: 6000
      enable.idempotence: true
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 20ms
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
        request.timeout.ms: 3000
        transaction.timeout.ms: 8000
        transactional.id: billing
duration: 40s
faults:
  - {at: 13.999059s, pause: consumer/billing/1, for: 9.783828s, optional: true}
  - {at: 14.111341s, stop: consumer/billing/1, for: 2.766752s, optional: true}
  - {at: 14.193899s, when: follow, pause: it, for: forever, optional: true}
  - {at: 14.216992s, power-loss: brokers, pages: prefix, for: 472.795ms, optional: true}
  - {at: 14.31247s, when: fence, after: 5.207ms, pause: consumer/billing/2, for: 13.127025s, optional: true}
  - {at: 14.52914s, pause: leader(orders/1), for: 15.820063s, optional: true}
  - {at: 14.825617s, pause: broker/4, for: 1.119565s, optional: true}
  - {at: 15.104843s, pause: consumer/billing/1, for: 23.016845s, optional: true}
seed: 52007026
seeds: 1
expect:
  verdict: [held, permitted]
