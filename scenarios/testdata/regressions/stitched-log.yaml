version: 1
description: Before 0.11 a replica keeps its own records and then copies an earlier leader's, so a producer that never retries is reordered.
kafka: "0.9"
cluster:
  brokers: 2
  config:
    zookeeper.session.timeout.ms: 5000
hardware: {startup: instant}
topics:
  orders:
    replicas: 2
producers:
  checkout:
    rate: 20
    config:
      request.timeout.ms: 2000
groups:
  billing:
    config:
      auto.offset.reset: none
duration: 15s
faults:
  - {at: 3s, stop: leader(orders/0), for: 6s}
  - {at: 9s, kill: leader(orders/0)}
  - {at: 14.9s, when: commit, kill: it, optional: true}
seed: 1
seeds: 300
expect: {reordered: some, verdict: [held, permitted]}
