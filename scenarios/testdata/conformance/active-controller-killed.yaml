version: 1
description: The active controller of three is killed. A leader that then shuts down hands over once there is another.
kafka: "4.3"
cluster: {brokers: 2, controllers: 3}
producers:
  checkout: {rate: 4, arrivals: even, records: 40}
groups: {}
duration: 14s
faults:
  - {at: 2s, kill: controller}
  - {at: 2625ms, stop: leader(orders/0)}
expect: {acked: 40, lost: 0}
