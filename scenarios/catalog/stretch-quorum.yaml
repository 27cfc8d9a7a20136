version: 1
description: Two of three controllers share a zone. When it is lost, nobody elects leaders, so writes stop although two replicas are left.
cluster:
  brokers: 4
  racks: [a, b]
  controllers: {racks: [a, a, b]}
  config: {min.insync.replicas: 2, offsets.topic.replication.factor: 4}
topics:
  orders: {partitions: 2, replicas: 4}
producers:
  checkout: {rate: 5}
duration: 90s
faults:
  - {at: 10s, power-loss: rack/a}
expect: {writes: stop, reads: stop, lost: 0}
