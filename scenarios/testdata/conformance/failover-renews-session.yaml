version: 1
description: The active controller dies while a dead leader's session runs, and its successor starts that session afresh.
kafka: "4.3"
cluster: {brokers: 2, controllers: 3}
producers:
  checkout: {rate: 4, arrivals: even, records: 40}
groups: {}
duration: 24s
faults:
  - {at: 1125ms, kill: leader(orders/0)}
  - {at: 6s, kill: controller}
expect: {acked: 40, lost: 0, without_writes_us: [15s, 22s]}
