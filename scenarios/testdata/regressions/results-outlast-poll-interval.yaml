version: 1
description: Slow replication makes the results of one poll outlast max.poll.interval.ms, again and again.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.fetch.min.bytes: 5000
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 3
    replicas: 3
  billing-results:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 100
    keys: 200
    config:
      acks: all
      delivery.timeout.ms: 6000
      enable.idempotence: true
      linger.ms: 200
      request.timeout.ms: 5000
  returns:
    topic: orders
    client: librdkafka
    rate: 40
    arrivals: poisson
    size: 700
    keys: 200
    config:
      enable.idempotence: true
      linger.ms: 200
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 100ms
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      max.poll.interval.ms: 3000
      max.poll.records: 5
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
        transactional.id: billing
duration: 60s
faults:
  - {at: 26.289298s, pause: consumer/billing/1, for: 8.754631s, optional: true}
  - {at: 37.640896s, pause: consumer/billing/2, for: 10.625365s, optional: true}
  - {at: 37.68839s, stop: broker/2, for: 5.834716s, optional: true}
  - {at: 42.296686s, stop: leader(billing-results/0), for: 24.242516s, optional: true}
seed: 32179568
seeds: 1
expect:
  verdict: [held, permitted]
