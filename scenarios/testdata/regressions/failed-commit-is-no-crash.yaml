version: 1
description: A member that commits first drops a poll whose commit fails. A fault on its processing, which never made it crash, is not the cause.
kafka: "4.3"
cluster:
  brokers: 4
  config:
    min.insync.replicas: 3
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 3
    replicas: 3
producers:
  checkout:
    rate: 40
    arrivals: even
groups:
  billing:
    members: 2
    commit: before-processing
    on-error: crash
    config:
      partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
duration: 3s
faults:
  - {at: 1s, stop: coordinator(billing), for: 1s}
  - {at: 2s, fail-processing: consumer/billing/2}
  - {at: 2s, stop: leader(orders/1), for: forever}
seed: 1248286
seeds: 1
expect:
  verdict: [held, permitted]
