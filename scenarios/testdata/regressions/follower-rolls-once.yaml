version: 1
description: A follower appends a fetch that spans several of its leader's segment.ms, and then loses power.
kafka: "2.7"
cluster:
  brokers: 3
  config:
    log.flush.interval.messages: 1
    min.insync.replicas: 2
    replica.lag.time.max.ms: 2000
    zookeeper.session.timeout.ms: 5000
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 3
producers:
  checkout:
    rate: 1
groups:
  billing: {}
duration: 31s
faults:
  - {when: throttled, power-loss: coordinator(billing)}
  - {at: 1s, hold: coordinator(billing), for: 10s}
  - {at: 10s, hold: coordinator(billing), for: 10s}
  - {at: 17s, isolate: followers(orders/0), for: 8s}
  - {at: 24s, reassign: orders/0, to: [1, 2, 3], throttle: 2000/s}
  - {at: 25s, kill: leader(orders/0), for: 1s}
  - {at: 25s, reconfigure: orders, config: {segment.ms: 1000}}
seed: 986094
seeds: 1
expect:
  verdict: [held, permitted]
