version: 1
description: One pause of the coordinator is enough for a member to rejoin there, and to fetch offsets that lack its successor's commits.
kafka: "1.0"
cluster:
  brokers: 3
  config:
    zookeeper.session.timeout.ms: 3000
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 2
    replicas: 1
producers:
  checkout:
    rate: 1
groups:
  billing:
    client: kafka-go
    members: 2
    config:
      SessionTimeout: 6s
duration: 11s
faults:
  - {at: 1s, pause: leader(orders/0)}
seed: 1454486
seeds: 1
expect:
  verdict: [held, permitted]
