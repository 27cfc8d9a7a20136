version: 1
description: A dead replica is not replaced, although a broker is spare. With min ISR 2 of 2, writes wait for its return.
cluster:
  config: {min.insync.replicas: 2}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  checkout: {rate: 5, arrivals: even}
duration: 60s
faults:
  - {at: 5s, kill: broker/2}
expect: {without_writes_us: [57s, 60s], acked: 300, verdict: held}
