version: 1
description: A coordinator that lost its log hands one of two members an old epoch, and a later commit takes in an aborted transaction.
kafka: "4.3"
cluster:
  brokers: 4
  metadata: kraft
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 20
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    offsets.topic.num.partitions: 1
    transaction.partition.verification.enable: false
    transaction.state.log.num.partitions: 1
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 2
    replicas: 2
    config:
      retention.bytes: 8000
      segment.ms: 2000
  billing-results:
    partitions: 1
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 100
    keys: 10
    config:
      acks: all
      enable.idempotence: true
      linger.ms: 200
      request.timeout.ms: 5000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 10ms
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      isolation.level: read_committed
      partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
    output:
      topic: billing-results
      config:
        acks: all
        request.timeout.ms: 3000
        transaction.timeout.ms: 8000
        transactional.id: billing
duration: 30s
faults:
  - {at: 16.969036s, reassign: orders/0, to: [3, 4], optional: true}
  - {at: 18.050328s, power-loss: brokers, pages: prefix, for: 428.611ms, optional: true}
  - {at: 18.288427s, kill: consumer/billing/2, for: 460.815ms, optional: true}
seed: 31013658
seeds: 1
expect:
  verdict: [held, permitted]
