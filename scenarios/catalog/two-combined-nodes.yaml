version: 1
description: A quorum of two has no majority without either, so the death of one combined node stops the cluster.
cluster:
  brokers: 2
  controllers: {combined: [1, 2]}
  config: {offsets.topic.replication.factor: 2}
producers:
  checkout: {rate: 5}
duration: 60s
faults:
  - {at: 10s, kill: leader(orders/0)}
expect: {writes: stop, reads: stop, lost: 0}
