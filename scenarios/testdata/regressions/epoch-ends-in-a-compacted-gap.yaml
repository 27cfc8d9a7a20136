version: 1
description: A leader never learnt of a follower's last epoch, and the follower has compacted away the end of the epoch before.
kafka: "4.3"
cluster:
  brokers: 3
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    log.cleaner.backoff.ms: 3000
    log.roll.ms: 7000
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 3
  audit-results:
    replicas: 2
producers:
  checkout:
    rate: 2
    arrivals: even
groups:
  audit:
    output:
      topic: audit-results
      config:
        acks: 1
duration: 23s
faults:
  - {at: 1s, stop: coordinator(audit), for: 1s}
  - {at: 2s, stop: coordinator(audit), for: 1s}
  - {at: 3s, stop: coordinator(audit), for: 7s}
  - {at: 12s, stop: broker/2, for: 7s}
  - {at: 17s, stop: coordinator(audit)}
  - {at: 22s, stop: coordinator(audit)}
seed: 80266
seeds: 1
expect:
  verdict: [held, permitted]
