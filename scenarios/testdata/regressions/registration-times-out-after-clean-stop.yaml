version: 1
description: A broker that stopped cleanly is registered, and exits before it hears of that. Its next start counts as unclean, so it leaves the ELR.
kafka: "4.3"
cluster:
  brokers: 2
  controllers: {combined: [1, 2]}
  config:
    broker.heartbeat.interval.ms: 1000
    initial.broker.registration.timeout.ms: 12000
    min.insync.replicas: 2
  nodes:
    1:
      disks: 3
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 2
producers:
  checkout:
    rate: 1
groups: {}
duration: 19s
faults:
  - {at: 1.8s, stop: follower(orders/0), for: 4s}
  - {at: 2s, when: quorum-election, power-loss: it, for: 7.3s}
  - {at: 18.5s, pause: leader(orders/0)}
seed: 479531
seeds: 1
expect:
  verdict: [held, permitted]
