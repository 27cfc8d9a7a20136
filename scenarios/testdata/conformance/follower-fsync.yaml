version: 1
description: With flush.messages=1 a follower reports a record only after its fsync. When that fails, acks=all waits until the follower is fenced.
kafka: "4.3"
cluster:
  brokers: 2
  config: {log.flush.interval.messages: 1}
producers:
  checkout: {rate: 1, arrivals: even, records: 3}
groups: {}
duration: 14s
faults:
  - {at: 1500ms, disk-error: broker/2}
expect: {acked: 3, lost: 0, without_writes_us: [6s, 11s]}
