version: 1
description: A member is still writing the results of a deleted topic's records, so the final read has to wait for its transaction.
kafka: "4.3"
cluster:
  brokers: 5
  racks: [a, b, c]
  controllers: {combined: [1, 2, 3, 4, 5]}
  config:
    log.flush.offset.checkpoint.interval.ms: 2000
hardware:
  network: {latency: 30ms, jitter: 1ms, bandwidth: 125MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 1
  billing-results:
    partitions: 2
    replicas: 2
producers:
  checkout:
    rate: 5
    keys: 10
groups:
  billing:
    client: kafka-python
    members: 2
    processing: 20ms
    output:
      topic: billing-results
      config:
        transactional_id: billing
duration: 5s
faults:
  - {at: 2s, kill: controller, for: 1s}
  - {at: 3s, delete-topic: orders}
seed: 1338014
seeds: 1
expect:
  verdict: [held, permitted]
