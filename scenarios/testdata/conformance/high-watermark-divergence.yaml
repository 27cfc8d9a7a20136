version: 1
description: A returning replica keeps its own records below its high watermark, rejoins the ISR, and serves them in place of acknowledged ones.
kafka: "0.10.2"
cluster:
  brokers: 2
  config: {unclean.leader.election.enable: true, replica.high.watermark.checkpoint.interval.ms: 1000, zookeeper.session.timeout.ms: 6000}
producers:
  before: {rate: 100, arrivals: even, start: 1s, records: 3, config: {acks: all, linger.ms: 300}}
  after: {rate: 5, arrivals: even, start: 25s, records: 5, config: {acks: all, retries: 10}}
groups: {}
duration: 41s
faults:
  - {at: 500ms, kill: broker/2, for: 13s}
  # Broker 1 commits the first batch alone. Nobody hears of it, so a run loses records only if that batch survives.
  - {at: 3s, kill: producer/before, for: 1s}
  - {at: 13s, kill: broker/1, for: 15s}
  # The final read is from broker 1.
  - {at: 38s, stop: broker/2}
expect: {acked: 5, unknown: 3, lost: 3}
variants:
  fixed: {set: {kafka: "2.8"}, expect: {acked: 5, unknown: 3, lost: 0}}
