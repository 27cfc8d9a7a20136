version: 1
description: One of two combined nodes is killed. The other is no majority, and cannot take over the partition.
kafka: "4.3"
cluster:
  brokers: 2
  controllers: {combined: [1, 2]}
producers:
  checkout: {rate: 4, arrivals: even, records: 40}
groups: {}
duration: 17s
faults:
  - {at: 2125ms, kill: leader(orders/0)}
expect: {acked: 40, lost: 0, without_writes_us: [24s, 32s]}
