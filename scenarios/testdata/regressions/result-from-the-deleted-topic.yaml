version: 1
description: A group has stored a result for a record of a deleted topic, and that record is sent again to the new one. The group still has no offset there.
kafka: "4.3"
cluster:
  brokers: 2
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    unclean.leader.election.enable: true
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 2
    replicas: 2
producers:
  returns:
    client: franz-go
    rate: 1
groups:
  audit:
    commit: with-result
    config:
      group.protocol: consumer
duration: 22s
faults:
  - {at: 1s, isolate: followers(orders/1), for: 14s}
  - {at: 15s, kill: leader(orders/1)}
  - {at: 21s, delete-topic: orders}
  - {at: 21s, create-topic: orders}
seed: 979244
seeds: 1
expect:
  verdict: [held, permitted]
