version: 1
description: A member's last poll takes it past an aborted record, and the log is then lost. The new log has a record there, and no later step shows the member's position.
kafka: "4.3"
cluster:
  brokers: 2
  disks: 2
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 3
    replicas: 1
    config:
      segment.ms: 2000
producers:
  checkout:
    rate: 2
    arrivals: even
    keys: 200
    transactions: {length: 1s}
    config:
      transactional.id: checkout
  canary:
    rate: 1
    records: 1
    keys: 1
groups:
  billing:
    client: sarama
    members: 2
    style: simple
    config:
      Consumer.IsolationLevel: ReadCommitted
duration: 20s
faults:
  - {at: 7s, wipe: disk/2/2, for: 1s}
  - {at: 7s, wipe: disk/2/1, for: 1s}
  - {at: 8s, wipe: disk/1/1, for: 1s}
seed: 112770448
seeds: 1
expect:
  verdict: [held, permitted]
