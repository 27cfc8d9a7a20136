version: 1
description: Two of three voters die, and then a follower. The ISR cannot shrink, so acks=all waits for the quorum and a whole session.
kafka: "4.3"
cluster: {brokers: 2, controllers: 3}
producers:
  checkout: {rate: 4, arrivals: even, records: 40}
groups: {}
duration: 32s
faults:
  - {at: 1s, kill: controller/1, for: 14s}
  - {at: 1s, kill: controller/2}
  - {at: 5125ms, kill: follower(orders/0)}
expect: {acked: 40, lost: 0, without_writes_us: [20s, 27s]}
