version: 1
description: Each write of the coordinator takes longer than transaction.timeout.ms, so a transaction never ends.
kafka: "4.3"
cluster:
  brokers: 2
  config:
    log.roll.ms: 7000
    replica.fetch.min.bytes: 1000000
    replica.fetch.response.max.bytes: 1
    replica.fetch.wait.max.ms: 2000
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 1
producers:
  checkout:
    rate: 10
    config:
      transaction.timeout.ms: 1000
      transactional.id: checkout
  canary:
    rate: 2
    records: 1
groups: {}
duration: 1s
seed: 1238002
seeds: 1
expect:
  verdict: [held, permitted]
