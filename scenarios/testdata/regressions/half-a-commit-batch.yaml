version: 1
description: A replica that has diverged holds only the end of a batch of commits, and becomes the coordinator.
kafka: 0.10.1
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.scheduler.interval.ms: 3000
    log.retention.check.interval.ms: 3000
    unclean.leader.election.enable: true
topics:
  orders:
    partitions: 1
    replicas: 3
  invoices:
    partitions: 3
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    config:
      acks: all
      batch.size: 0
      buffer.memory: 40000
      max.in.flight.requests.per.connection: 2
      retries: 100
  returns:
    topic: invoices
    rate: 5
    arrivals: even
    size: 700
    config:
      acks: all
      batch.size: 1000
      linger.ms: 200
      retries: 0
groups:
  billing:
    members: 2
    processing: 0s
    rewind: [{at: 15s, to: 0}]
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      session.timeout.ms: 6000
duration: 30s
faults:
  - {at: 3.219257s, corrupt: leader(orders/0), optional: true}
  - {at: 3.290558s, kill: leader(orders/0), for: 51.36ms, optional: true}
  - {at: 5.629178s, power-loss: broker/2, for: 225.388ms, optional: true}
  - {at: 6.817671s, pause: coordinator(billing), for: 2.884757s, optional: true}
  - {at: 7.008545s, pause: leader(invoices/0), for: 15.100597s, optional: true}
  - {at: 7.02438s, power-loss: producer/returns, for: 441.783ms, optional: true}
  - {at: 19.063279s, pause: leader(invoices/0), for: 1.415998s, optional: true}
  - {at: 20.312422s, power-loss: brokers, for: 236.089ms, optional: true}
  - {at: 26.95542s, power-loss: follower(invoices/0), pages: random, for: 2.433259s, optional: true}
  - {at: 27.416708s, power-loss: broker/2, for: 1.929889s, optional: true}
seed: 804362294
seeds: 1
expect:
  verdict: [held, permitted]
