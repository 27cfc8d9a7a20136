version: 1
description: sarama asks a former leader, which is now a follower with an empty log, and resets to the start.
kafka: "4.3"
cluster:
  brokers: 2
  racks: [a, b, c]
  config:
    replica.selector.class: org.apache.kafka.common.replica.RackAwareReplicaSelector
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 300ms, log: 50ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 2
producers:
  canary:
    rate: 1
    records: 1
groups:
  billing:
    client: sarama
    config:
      Consumer.Offsets.Initial: OffsetOldest
      Metadata.RefreshFrequency: 4s
      RackID: b
duration: 3s
faults:
  - {at: 1s, power-loss: controller, for: 1s}
  - {at: 2s, power-loss: leader(orders/0)}
seed: 289019
seeds: 1
expect:
  verdict: [held, permitted]
