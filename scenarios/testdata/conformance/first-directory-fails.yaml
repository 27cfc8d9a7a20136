version: 1
description: A leader's first log directory fails. It holds the metadata log, so the broker halts, and both partitions wait for its session to end.
kafka: "4.3"
cluster:
  brokers: 2
  disks: 2
  config: {log.flush.interval.messages: 1}
topics:
  orders: {assignment: [[1, 2], [1, 2]]}
producers:
  checkout: {rate: 2, arrivals: even, records: 20, partition: 0}
  audit: {rate: 2, arrivals: even, records: 20, partition: 1}
groups: {}
duration: 16s
faults:
  - {at: 2250ms, disk-error: disk/1/1}
expect: {acked: 40, lost: 0, without_writes_us: [6s, 12s]}
