version: 1
description: With both followers down and min ISR 1, acks=all means one copy, and a power loss takes it. Min ISR 2 holds the writes back instead.
producers:
  checkout: {start: 5s, arrivals: even, records: 200, config: {acks: all}}
duration: 30s
faults:
  - {at: 1s, stop: followers(orders/0)}
  - {at: 15s, power-loss: leader(orders/0), for: 10s}
expect: {lost: 200}
variants:
  min-isr-2: {set: {min.insync.replicas: 2}, expect: {lost: 0, acked: 200, without_writes_us: [27s, 30s], verdict: held}}
