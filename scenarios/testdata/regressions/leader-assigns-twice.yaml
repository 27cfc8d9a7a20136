version: 1
description: A group's leader loses its coordinator during a rebalance, and its second assignment of that generation, with a new partition, is ignored.
kafka: "4.3"
cluster:
  brokers: 5
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 6
    replicas: 1
  billing-results:
    replicas: 1
producers: {checkout: {topic: orders, records: 1, start: 5s}}
groups:
  billing:
    members: 2
    output:
      topic: billing-results
duration: 6s
faults:
  - {at: 1s, reset: leader(orders/0)}
  - {at: 2.4s, delete-topic: orders}
  - {at: 2.5s, create-topic: orders}
  - {at: 3s, add-partitions: orders, partitions: 7}
  - {at: 4s, reset: leader(orders/6)}
  - {at: 5s, reset: leader(orders/0)}
  - {at: 5s, pause: leader(orders/0)}
seed: 1449485
seeds: 1
expect:
  verdict: [held, permitted]
