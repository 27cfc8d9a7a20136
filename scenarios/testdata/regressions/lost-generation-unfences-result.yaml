version: 1
description: A coordinator that has lost a generation takes the offsets of the member that it had replaced.
kafka: "4.3"
cluster:
  brokers: 5
  metadata: kraft
  config:
    auto.leader.rebalance.enable: false
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 3000
    unclean.leader.election.enable: true
topics:
  orders:
    partitions: 3
    replicas: 3
    config:
      unclean.leader.election.enable: false
  billing-results:
    partitions: 2
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: poisson
    size: 100
    config:
      acks: all
      delivery.timeout.ms: 15000
      enable.idempotence: true
      request.timeout.ms: 5000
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
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      default.api.timeout.ms: 3000
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.interval.ms: 10000
      max.poll.records: 1
      request.timeout.ms: 7000
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
        transactional.id: billing
duration: 40s
faults:
  - {at: 9.152352s, when: follow, power-loss: broker/4, pages: random, for: 19.736866s, optional: true}
  - {at: 15.081762s, when: isr-shrink, after: 7.994ms, isolate: leader(orders/2), for: 235.215ms, optional: true}
  - {at: 16.200833s, power-loss: broker/3, pages: random, for: 338.008ms, optional: true}
  - {at: 16.397946s, when: follow, isolate: it, from: [brokers, controller, clients], for: 577.292ms, optional: true}
  - {at: 18.266243s, when: transaction-decided, after: 202us, power-loss: it, pages: random, for: 23.72733s, optional: true}
  - {at: 22.828558s, when: isr-shrink, after: 11.369ms, power-loss: coordinator(billing), pages: random, for: 12.706469s, optional: true}
  - {at: 31.302788s, kill: follower(orders/2), for: 357.195ms, optional: true}
  - {at: 33.21765s, power-loss: controller, for: 65.952ms, optional: true}
  - {at: 34.360425s, kill: follower(orders/2), for: 357.195ms, optional: true}
seed: 181286090
seeds: 1
expect:
  verdict: [held, permitted]
