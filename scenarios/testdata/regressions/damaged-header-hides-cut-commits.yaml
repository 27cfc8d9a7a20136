version: 1
description: A damaged header stretches the log's end over the commits that recovery cuts off.
kafka: "4.3"
cluster:
  brokers: 1
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 7
    replicas: 1
  invoices:
    replicas: 1
producers:
  checkout:
    client: kafka-go
    rate: 5
    arrivals: even
    size: 5000
    keys: 10
    config:
      BatchTimeout: 200ms
  returns:
    topic: invoices
    rate: 20
    keys: 200
    transactions: {length: 1s}
    config:
      transactional.id: returns
  canary:
    rate: 1
    records: 1
groups:
  billing:
    client: kafkajs
    members: 2
duration: 18s
faults:
  - {at: 14.8s, pause: consumer/billing/1}
  - {at: 15s, corrupt: brokers}
  - {at: 16.1s, upgrade: leader(orders/4), kafka: "4.3"}
  - {at: 17s, corrupt: brokers}
seed: 263134
seeds: 1
expect:
  verdict: [held, permitted]
