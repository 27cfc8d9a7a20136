version: 1
description: A leader's second log directory fails. The partition there moves at once, and the broker goes on serving the other.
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
  - {at: 2250ms, disk-error: disk/1/2}
expect: {acked: 40, lost: 0, without_writes_us: [0s, 3s]}
