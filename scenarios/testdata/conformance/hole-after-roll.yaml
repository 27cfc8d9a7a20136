version: 1
description: A follower never syncs the segment that it rolled, and loses power. It rejoins with a hole in its log, and is elected.
kafka: "4.3"
cluster:
  brokers: 2
  config:
    auto.leader.rebalance.enable: false
    # If a checkpoint meets the error first, nothing is lost. That of the log start offsets still can.
    replica.high.watermark.checkpoint.interval.ms: 2000000000
    log.flush.offset.checkpoint.interval.ms: 2000000000
topics:
  orders: {config: {segment.ms: 2500}}
producers:
  before: {rate: 1, arrivals: even, records: 4, config: {acks: 1}}
  after: {rate: 1, arrivals: even, start: 39s, records: 1}
groups: {}
duration: 45s
faults:
  # The fourth record rolls the log.
  - {at: 2500ms, disk-error: broker/2, for: 1s}
  - {at: 22s, power-loss: broker/2, for: 1s}
  - {at: 41s, stop: broker/1}
expect: {acked: 5, lost: some}
