version: 1
description: The zone that has the leader and two of three voters loses power. Nobody is elected until it is back.
kafka: "4.3"
cluster:
  brokers: 2
  racks: [east, west]
  controllers: {count: 3, racks: [east, east, west]}
producers:
  checkout: {rate: 4, arrivals: even, records: 40}
groups: {}
duration: 16s
faults:
  - {at: 2125ms, power-loss: rack/east}
expect: {acked: 40, lost: 0, without_writes_us: [24s, 45s]}
