version: 1
description: Three combined nodes lose power together. The metadata log was synced, and the records were not.
kafka: "4.3"
cluster:
  brokers: 3
  controllers: {combined: [1, 2, 3]}
  config: {min.insync.replicas: 2}
producers:
  checkout: {rate: 4, arrivals: even, records: 12}
groups: {}
duration: 7s
faults:
  - {at: 5s, power-loss: brokers}
expect: {acked: 12, lost: 12}
