# Recovery does not notice a segment that ends early on a batch boundary, and a follower
# fetches only past its log end. Real Kafka does the same with such files. It takes
# a file system that keeps a new file before an older one's tail.
version: 1
description: One power loss, just after a roll, leaves a hole that the replica brings back into office.
cluster:
  config: {min.insync.replicas: 2}
topics:
  orders:
    config: {segment.ms: 5000}
producers:
  checkout: {rate: 2, arrivals: even, config: {acks: all}}
groups: {}
duration: 30s
faults:
  - {at: 1s, when: roll(orders/0), where: broker/1, power-loss: it, pages: prefix, for: 12s}
  - {at: 25s, elect-preferred: orders/0}
seeds: 40
expect: {lost: some, unclean_elections: 0, verdict: [held, permitted]}
variants:
  flushed: {set: {flush.messages: 1}, expect: {lost: 0, verdict: held}}
