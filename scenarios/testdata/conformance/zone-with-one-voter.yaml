version: 1
description: The zone that has a follower and one of three voters is cut off. The other zone fences the follower and goes on.
kafka: "4.3"
cluster:
  brokers: 2
  racks: [east, west]
  controllers: {count: 3, racks: [east, east, west]}
producers:
  checkout: {rate: 4, arrivals: even, records: 40}
groups: {}
duration: 20s
faults:
  - {at: 2125ms, isolate: rack/west}
expect: {acked: 40, lost: 0, without_writes_us: [6s, 17s]}
