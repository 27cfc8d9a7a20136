version: 1
description: The only broker is away for longer than the delivery timeout. The producer rebootstraps and blocks, so only the sends before that expire.
kafka: "4.3"
cluster: {brokers: 1}
producers:
  checkout: {rate: 2, arrivals: even, records: 44, config: {request.timeout.ms: 2000, delivery.timeout.ms: 3000}}
groups: {}
duration: 23s
faults:
  - {at: 2250ms, kill: broker/1, for: 12s}
expect: {failed: [0, 1], lost: 0, without_writes_us: [13s, 18s]}
variants:
  # The producer keeps its metadata, so the time that the broker takes to start decides how many sends expire.
  no-rebootstrap: {set: {"producer:metadata.recovery.strategy": none}, expect: {failed: [18, 28], lost: 0, without_writes_us: [13s, 18s]}}
