version: 1
description: Two voters of Kafka 3.5 both reach the longest election backoff, and stand at the same moment for ever (KAFKA-18345).
kafka: "3.5"
cluster:
  brokers: 2
  controllers: 2
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 10ms, bandwidth: 150MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 400, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 2
  billing-results:
    replicas: 1
producers:
  checkout:
    rate: 1
groups:
  billing:
    output:
      topic: billing-results
duration: 22s
faults:
  - {at: 1s, slow-disk: controller/2, by: 500ms}
  - {at: 2s, kill: controller, for: 1s}
  - {at: 2s, stop: follower(orders/0)}
seed: 185894092
seeds: 1
expect:
  verdict: [held, permitted]
