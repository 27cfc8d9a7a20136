version: 1
description: ZooKeeper restarts, and a broker's short session ends while its client waits to dial again.
kafka: "2.6"
cluster:
  brokers: 3
  config:
    zookeeper.session.timeout.ms: 800
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 1ms, log: 0s}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 2
producers:
  returns:
    rate: 1
groups: {}
duration: 10s
faults:
  - {at: 1s, stop: controller, for: 3s}
  - {at: 5s, stop: controller, for: 3s}
seed: 1463059
seeds: 1
expect:
  verdict: [held, permitted]
