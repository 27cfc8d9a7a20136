version: 1
description: The leader is killed for good, and the other two replicas keep every record.
kafka: "4.3"
cluster:
  brokers: 3
  config: {min.insync.replicas: 2}
producers:
  checkout: {rate: 4, arrivals: even, records: 40}
groups: {}
duration: 13s
faults:
  - {at: 2125ms, kill: leader(orders/0), for: forever}
expect: {acked: 40, lost: 0, without_writes_us: [6s, 12s]}
