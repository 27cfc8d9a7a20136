version: 1
description: A leader's second disk dies and is replaced. The broker copies the lost replica back, and later leads with it.
kafka: "4.3"
cluster:
  brokers: 2
  disks: 2
topics:
  orders: {assignment: [[1, 2], [1, 2]]}
producers:
  checkout: {rate: 2, arrivals: even, records: 20, partition: 0}
  audit: {rate: 2, arrivals: even, records: 20, partition: 1}
groups: {}
duration: 28s
faults:
  - {at: 2250ms, wipe: disk/1/2, for: 4s}
  - {at: 25s, stop: broker/2}
expect: {acked: 40, lost: 0}
