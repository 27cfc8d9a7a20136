version: 1
description: A restarted broker has no block of producer ids, so an idempotent producer that starts without a controller waits for one.
kafka: "4.3"
cluster: {brokers: 1}
producers:
  checkout: {rate: 2, arrivals: even, records: 10, start: 23s}
groups: {}
duration: 36s
faults:
  - {at: 1s, stop: broker/1, for: 1s}
  - {at: 18s, kill: controller, for: 12s}
  - {at: 19s, kill: producer/checkout, for: 1s}
expect: {acked: 10, lost: 0, without_writes_us: [8s, 13s]}
variants:
  not-idempotent: {set: {enable.idempotence: false}, expect: {acked: 10, lost: 0, without_writes_us: [0s, 1s]}}
