version: 1
description: The only voter loses its log, and later sends a broker a partition of a topic that the broker never heard of.
kafka: "4.3"
cluster:
  brokers: 3
  racks: [a, b, c]
  controllers: {combined: [1]}
  config:
    broker.heartbeat.interval.ms: 1000
    replica.selector.class: org.apache.kafka.common.replica.RackAwareReplicaSelector
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 1ms, log: 0s}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    assignment: [[2, 3, 1]]
producers:
  checkout:
    rate: 1
groups:
  billing:
    config:
      client.rack: a
duration: 10s
faults:
  - {when: follower-read, wipe: it}
  - {at: 1s, stop: leader(orders/0), for: 1s}
  - {at: 5s, delete-topic: orders}
  - {at: 6s, create-topic: orders}
seed: 234401
seeds: 1
expect:
  verdict: [held, permitted]
