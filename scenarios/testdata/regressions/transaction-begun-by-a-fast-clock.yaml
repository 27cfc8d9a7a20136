version: 1
description: A transaction begins while its coordinator's clock is half an hour ahead, and its producer dies. It is aborted half an hour late.
kafka: "4.3"
cluster:
  brokers: 1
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
    rate: 2
    transactions: {length: 1s}
    config:
      transactional.id: checkout
groups: {}
duration: 3s
faults:
  - {at: 1s, clock-jump: leader(orders/0), by: 33m20s}
  - {at: 2s, kill: producer/checkout, for: forever}
seed: 922006
seeds: 1
expect:
  verdict: [held, permitted]
