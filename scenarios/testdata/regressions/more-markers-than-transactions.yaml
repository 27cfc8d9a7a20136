version: 1
description: A coordinator sends the same markers so often that the log outgrows its transactions.
kafka: "1.0"
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 3
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: true
    zookeeper.session.timeout.ms: 3000
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      cleanup.policy: compact,delete
      retention.ms: 15000
      segment.ms: 2000
  billing-results:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 20
    arrivals: poisson
    size: 20
    keys: 10
    transactions: {length: 1s, aborts: 20%}
    config:
      linger.ms: 0
      partitioner: random
      socket.timeout.ms: 5000
      transactional.id: checkout
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 1
    processing: 0s
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      isolation.level: read_committed
      max.poll.interval.ms: 10000
    output:
      topic: billing-results
      config:
        acks: all
        transaction.timeout.ms: 8000
        transactional.id: billing
duration: 40s
faults:
  - {at: 9.775914s, isolate: leader(orders/0), for: 21.036463s, optional: true}
  - {at: 9.971283s, when: recovery, power-loss: it, pages: prefix, for: 2.958957s, optional: true}
  - {at: 12.227808s, power-loss: leader(billing-results/0), pages: prefix, for: 322.571ms, optional: true}
  - {at: 12.339741s, when: transaction-decided, wipe: it, for: 14.969265s, optional: true}
  - {at: 12.476132s, when: fence, power-loss: brokers, pages: random, for: 1.452847s, optional: true}
  - {at: 12.623418s, isolate: broker/1, from: [brokers], one-way: true, for: 84.52ms, optional: true}
  - {at: 12.904212s, power-loss: broker/1, pages: random, for: 565.89ms, optional: true}
  - {at: 13.51644s, power-loss: follower(billing-results/0), for: 464.756ms, optional: true}
  - {at: 13.794927s, power-loss: leader(billing-results/0), for: 25.329691s, optional: true}
  - {at: 15.119006s, when: fence, after: 736us, wipe: broker/2, for: 19.761806s, optional: true}
seed: 33001291
seeds: 1
expect:
  verdict: [held, permitted]
