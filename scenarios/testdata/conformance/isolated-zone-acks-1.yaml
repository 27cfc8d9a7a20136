version: 1
description: The zone that has the leader and one of three voters is cut off. The leader goes on acknowledging acks=1, and the other zone replaces it.
kafka: "4.3"
cluster:
  brokers: 2
  racks: [east, west]
  controllers: {count: 3, racks: [east, west, west]}
producers:
  checkout: {rate: 2, arrivals: even, records: 16, config: {acks: 1}}
groups: {}
duration: 20s
faults:
  - {at: 2250ms, isolate: rack/east}
expect: {acked: 16, lost: 11}
