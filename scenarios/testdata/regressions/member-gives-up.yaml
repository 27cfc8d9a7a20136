version: 1
description: A member with auto.offset.reset=none dies when one log is cut, and processes records of another again.
kafka: "4.3"
cluster:
  brokers: 2
topics:
  orders:
    partitions: 2
    replicas: 1
producers:
  checkout:
    rate: 10
    keys: 200
groups:
  billing:
    style: simple
    config:
      auto.offset.reset: none
duration: 33s
faults:
  - {at: 2s, power-loss: leader(orders/1), for: 1s}
seed: 9126
seeds: 1
expect: {reprocessed: some, verdict: permitted}
