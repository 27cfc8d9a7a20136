version: 1
description: One delay both lets a leader drop its follower and gets that leader fenced, so the follower is elected uncleanly.
kafka: "4.3"
cluster:
  brokers: 2
  config:
    broker.session.timeout.ms: 5000
    replica.lag.time.max.ms: 2000
    replica.socket.timeout.ms: 1000
    unclean.leader.election.enable: true
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 2
producers:
  checkout:
    client: librdkafka
    rate: 1
    config:
      socket.timeout.ms: 2000
groups:
  billing: {}
duration: 11s
faults:
  - {at: 1s, slow: leader(orders/0), by: 1s}
seed: 702636
seeds: 1
expect:
  verdict: [held, permitted]
