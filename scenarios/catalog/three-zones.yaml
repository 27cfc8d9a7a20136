version: 1
description: With a controller and a replica in each of three zones, the loss of one for good is a pause.
cluster:
  racks: [a, b, c]
  controllers: 3
  config: {min.insync.replicas: 2}
topics:
  orders: {partitions: 3}
producers:
  checkout: {rate: 5}
duration: 90s
faults:
  - {at: 10s, power-loss: rack/a, for: forever}
expect: {writes: pause, reads: pause, lost: 0, verdict: held}
variants:
  min-isr-3: {set: {min.insync.replicas: 3}, expect: {writes: stop, lost: 0}}
