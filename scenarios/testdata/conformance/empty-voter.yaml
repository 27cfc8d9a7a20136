version: 1
description: A voter returns with an empty disk. When another dies, the first makes the majority that lets a leader hand over.
kafka: "4.3"
cluster: {brokers: 2, controllers: 3}
producers:
  checkout: {rate: 2, arrivals: even, records: 40}
groups: {}
duration: 23s
faults:
  - {at: 1s, wipe: controller/1, for: 1s}
  - {at: 11s, kill: controller/2}
  - {at: 18250ms, stop: leader(orders/0)}
expect: {acked: 40, lost: 0}
