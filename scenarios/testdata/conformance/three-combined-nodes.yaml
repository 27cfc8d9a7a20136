version: 1
description: One of three combined nodes is killed, and the other two take over its partition.
kafka: "4.3"
cluster:
  brokers: 3
  controllers: {combined: [1, 2, 3]}
  config: {min.insync.replicas: 2}
producers:
  checkout: {rate: 4, arrivals: even, records: 40}
groups: {}
duration: 20s
faults:
  - {at: 2125ms, kill: leader(orders/0)}
expect: {acked: 40, lost: 0, without_writes_us: [6s, 17s]}
