version: 1
description: ZooKeeper stops for good while a leader writes one partition's ISR. The final read of another partition waits behind a request for that one.
kafka: 0.10.0
cluster:
  brokers: 2
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  invoices:
    partitions: 3
    replicas: 2
producers:
  returns:
    rate: 1
    config:
      acks: all
      retries: 100
groups: {}
duration: 14s
faults:
  - {at: 3s, isolate: followers(invoices/2), for: 6.5s}
  - {at: 13s, stop: controller, for: forever}
seed: 145105737
seeds: 1
expect:
  verdict: [held, permitted]
