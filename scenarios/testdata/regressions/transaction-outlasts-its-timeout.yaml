version: 1
description: A kafkajs member sends each result singly over a long link, so the transaction of every poll times out.
kafka: "4.3"
cluster:
  brokers: 4
  metadata: kraft
  controllers: 1
  disks: 2
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    group.consumer.assignors: range,uniform
    group.consumer.heartbeat.interval.ms: 500
    group.consumer.min.heartbeat.interval.ms: 100
    group.consumer.min.session.timeout.ms: 500
    group.consumer.session.timeout.ms: 6000
    kraft.version: 1
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    num.io.threads: 2
    replica.fetch.wait.max.ms: 1000
    replica.lag.time.max.ms: 6000
    unclean.leader.election.enable: false
hardware:
  network: cross-region
  disk: nvme
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 7
    replicas: 2
  invoices:
    partitions: 2
    replicas: 3
  billing-results:
    partitions: 1
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: even
    size: 700
    config:
      acks: all
      enable.idempotence: true
      linger.ms: 200
      request.timeout.ms: 2000
  returns:
    topic: invoices
    client: sarama
    rate: 20
    arrivals: poisson
    size: 20
    config:
      Net.ReadTimeout: 5s
      Producer.Idempotent: true
      Producer.RequiredAcks: WaitForAll
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    client: kafkajs
    members: 1
    processing: 0s
    config:
      fromBeginning: true
      readUncommitted: false
    output:
      topic: billing-results
      config:
        acks: -1
        transactionTimeout: 8000
        transactionalId: billing
duration: 30s
faults:
  - {at: 5.969895s, when: transaction-decided, upgrade: brokers, kafka: "4.3", optional: true}
  - {at: 6s, upgrade: brokers, kafka: "4.3", optional: true}
  - {at: 7.550842s, power-loss: leader(billing-results/0), for: 3.300375s, optional: true}
  - {at: 8.086258s, when: take-office, after: 19.071ms, power-loss: producer/canary, pages: prefix, for: 300.81ms, optional: true}
seed: 187713
seeds: 1
expect:
  verdict: [held, permitted]
