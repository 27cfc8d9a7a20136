version: 1
description: An eligible replica is only killed, and has every record. The last leader has lost them, and is elected over it.
kafka: "4.3"
cluster:
  brokers: 2
  config: {min.insync.replicas: 2}
producers:
  checkout: {rate: 10, arrivals: even, records: 20}
groups: {}
duration: 37s
faults:
  - {at: 3s, kill: broker/2, for: 25s}
  - {at: 15s, power-loss: broker/1}
expect: {acked: 20, lost: 20}
