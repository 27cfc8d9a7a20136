version: 1
description: With acks=0, a request for metadata times out behind a broker's backlog. The backlog's last batches are handled among those of the next connection.
kafka: "3.2"
cluster:
  brokers: 3
  metadata: kraft
  config:
    broker.session.timeout.ms: 5000
    log.flush.interval.messages: 1
    log.roll.ms: 2000
hardware:
  network: {latency: 100us, jitter: 20us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 10ms, bandwidth: 150MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 400, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 2
    replicas: 1
  billing-results:
    replicas: 1
producers:
  checkout:
    rate: 20
    config:
      acks: 0
      batch.size: 0
      request.timeout.ms: 2000
groups:
  billing:
    processing: 20ms
    output:
      topic: billing-results
      config:
        acks: 0
duration: 38s
faults:
  - {at: 17s, disk-error: leader(orders/0), for: 10s}
  - {at: 19s, stop: leader(orders/1)}
seed: 31080722
seeds: 1
expect:
  verdict: [held, permitted]
