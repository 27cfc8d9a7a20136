version: 1
description: A franz-go batch times out with a sent one behind it. That one fails too, and is not retried for ever behind a gap in the sequence.
kafka: "4.3"
cluster:
  brokers: 2
  config:
    broker.session.timeout.ms: 5000
    min.insync.replicas: 2
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 300ms, log: 50ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 3
    replicas: 2
producers:
  checkout:
    client: franz-go
    rate: 5
    arrivals: even
    keys: 10
    config:
      ProduceRequestTimeout: 5s
      RecordDeliveryTimeout: 6s
groups: {}
duration: 28s
faults:
  - {at: 20.7s, kill: leader(orders/1), for: 1s}
  - {at: 27s, stop: leader(orders/2)}
seed: 420282
seeds: 1
expect:
  verdict: [held, permitted]
