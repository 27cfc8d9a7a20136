version: 1
description: A producer stays with a leader that is cut off and deposed. A refresh of the metadata helps only if it goes to another broker.
kafka: "4.3"
producers:
  checkout: {rate: 1, arrivals: even, records: 40, config: {acks: 1}}
groups: {}
duration: 45s
faults:
  - {at: 1500ms, isolate: leader(orders/0)}
expect: {acked: 40, lost: [7, 38]}
variants:
  frequent-refresh: {set: {"producer:metadata.max.age.ms": 15000}, expect: {acked: 40, lost: [7, 38]}}
