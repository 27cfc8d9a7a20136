version: 1
description: A group writes a result with acks=0 to a broker that is paused for good, so the result is on its way for ever.
kafka: "4.3"
cluster:
  brokers: 2
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    assignment: [[2, 1]]
  audit-results:
    replicas: 1
producers:
  checkout:
    rate: 1
groups:
  audit:
    output:
      topic: audit-results
      config:
        acks: 0
duration: 2s
faults:
  - {at: 1s, pause: leader(orders/0), for: forever}
seed: 453734378
seeds: 1
expect:
  verdict: [held, permitted]
