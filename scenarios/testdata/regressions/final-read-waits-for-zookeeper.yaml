version: 1
description: A leader waits for ever to write its ISR to ZooKeeper, and so never serves the final read.
kafka: "1.0"
cluster:
  brokers: 3
  config:
    log.flush.scheduler.interval.ms: 3000
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    assignment: [[2, 3, 1]]
producers:
  checkout:
    rate: 1
    config:
      transactional.id: checkout
groups:
  billing:
    members: 2
duration: 15s
faults:
  - {at: 1s, pause: controller, for: forever}
  - {at: 2s, pause: follower(orders/0)}
seed: 255980
seeds: 1
expect:
  verdict: [held, permitted]
