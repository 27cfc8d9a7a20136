version: 1
description: A dead leader's session lasts longer than the delivery timeout, so the producer has nobody to send to.
kafka: "4.3"
cluster:
  brokers: 1
  config:
    broker.session.timeout.ms: 1800000
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 1
producers:
  returns:
    rate: 1
    arrivals: even
groups: {}
duration: 2s
faults:
  - {at: 1s, kill: leader(orders/0)}
seed: 172233797
seeds: 1
expect:
  verdict: [held, permitted]
