version: 1
description: A leader of two partitions is cut off. One thread shrinks their ISRs, so only the first that it reaches blocks.
kafka: "0.10.2"
cluster:
  brokers: 2
topics:
  orders: {assignment: [[1, 2], [1, 2]]}
producers:
  checkout: {partition: 0, rate: 2, arrivals: even, records: 42, config: {acks: 1}}
  audit: {partition: 1, rate: 2, arrivals: even, records: 42, config: {acks: 1}}
groups: {}
duration: 24s
faults:
  - {at: 1250ms, isolate: broker/1}
  - {at: 22s, kill: broker/1}
expect: {lost: [57, 70]}
