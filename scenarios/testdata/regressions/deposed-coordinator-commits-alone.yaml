version: 1
description: After an unclean election, a paused coordinator wakes alone in its ISR, and assigns partitions that its successor has assigned too.
kafka: "4.3"
cluster:
  brokers: 4
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    group.consumer.session.timeout.ms: 6000
    unclean.leader.election.enable: true
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 2
    replicas: 3
producers: {checkout: {records: 1}}
groups:
  billing:
    members: 2
    config:
      auto.commit.interval.ms: 100
      group.instance.id: instance
      group.protocol: consumer
duration: 21s
faults:
  - {at: 1s, isolate: follower(orders/1), for: 9s}
  - {at: 2s, stop: leader(orders/0), for: 8s}
  - {at: 3s, stop: leader(orders/1), for: 1s}
  - {at: 5s, pause: leader(orders/1)}
seed: 1327654
seeds: 1
expect:
  verdict: [held, permitted]
