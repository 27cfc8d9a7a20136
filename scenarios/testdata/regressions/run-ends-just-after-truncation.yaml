version: 1
description: A preferred election makes a follower cut to its high watermark just as the run ends.
kafka: 0.10.1
cluster:
  brokers: 4
  metadata: zookeeper
  config:
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 7000
    min.insync.replicas: 3
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 1
    replicas: 4
  invoices:
    partitions: 1
    replicas: 4
  billing-results:
    partitions: 2
    replicas: 4
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    config:
      acks: all
      retries: 2
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 20ms
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
        request.timeout.ms: 3000
duration: 40s
faults:
  - {at: 12.687852s, isolate: coordinator(billing), one-way: true, for: 20.037488s, optional: true}
  - {at: 18.570395s, isolate: consumer/billing/1, from: [broker/4], for: 1.384369s, optional: true}
seed: 31016604
seeds: 1
expect:
  verdict: [held, permitted]
