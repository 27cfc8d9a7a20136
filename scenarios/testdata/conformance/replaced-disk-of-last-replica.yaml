version: 1
description: The follower stops, acks=all goes on at a min ISR of 1, and the disk with the leader's replica dies and is replaced.
kafka: "4.3"
cluster:
  brokers: 2
  disks: 2
  config: {leader.imbalance.check.interval.seconds: 20}
topics:
  orders: {assignment: [[1, 2], [1, 2]]}
producers:
  checkout: {rate: 4, arrivals: even, records: 10, start: 4s, partition: 1}
groups: {}
duration: 18s
faults:
  - {at: 1s, stop: broker/2}
  - {at: 8s, wipe: disk/1/2, for: 8s}
expect: {acked: 10, lost: 10}
