version: 1
description: Before KIP-320, a follower copies a new leader's records, then hears of an older epoch, and cuts its log to match that deposed leader.
kafka: "2.0"
cluster:
  brokers: 4
  config:
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: true
    zookeeper.session.timeout.ms: 5000
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 100us, bandwidth: 2GB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 40000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 3
    replicas: 1
  billing-results:
    replicas: 1
producers:
  checkout:
    rate: 1
groups:
  billing:
    output:
      topic: billing-results
      config:
        transactional.id: billing
duration: 17s
faults:
  - {at: 1s, kill: leader(orders/0), for: 6.3s}
  - {at: 5s, pause: leader(orders/2), for: 5s}
  - {at: 7.2s, pause: brokers, for: 5s}
seed: 912890
seeds: 1
expect:
  verdict: [held, permitted]
