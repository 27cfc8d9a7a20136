version: 1
description: A leader freezes past its session, with acks=1 writes in its socket. The producer has given them up and sent them elsewhere by the time it wakes.
kafka: "4.3"
cluster: {brokers: 2}
producers:
  checkout: {rate: 8, arrivals: even, keys: 4, config: {acks: 1, request.timeout.ms: 3000}}
groups: {}
duration: 19s
faults:
  - {at: 2060ms, pause: leader(orders/0), for: 14s}
expect: {acked: 152, lost: 0, diverged: 0}
