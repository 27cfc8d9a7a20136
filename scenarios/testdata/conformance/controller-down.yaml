version: 1
description: Without a controller the leader goes on serving, and nobody replaces it when it dies.
kafka: "4.3"
producers:
  checkout: {rate: 5, arrivals: even, records: 60}
groups: {}
duration: 35s
faults:
  - {at: 1s, kill: controller, for: 17s}
  - {at: 6100ms, kill: broker/1}
expect: {acked: 60, lost: 0, without_writes_us: [22s, 26s]}
