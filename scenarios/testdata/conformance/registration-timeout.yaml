version: 1
description: A broker that starts without a controller gives up and exits. The controller returns just after, and waits for the broker's next start.
kafka: "4.3"
cluster:
  brokers: 1
  config: {initial.broker.registration.timeout.ms: 12000}
producers:
  checkout: {rate: 2, arrivals: even, records: 10}
groups: {}
duration: 30s
faults:
  - {at: 1250ms, stop: broker/1, for: 4s}
  - {at: 4s, kill: controller, for: 16s}
expect: {acked: 10, lost: 0, without_writes_us: [24s, 29s]}
