version: 1
description: The only replica's broker is stopped and started again at once. It cannot register until its old session has ended.
kafka: "4.3"
cluster: {brokers: 1}
producers:
  checkout: {rate: 4, arrivals: even, records: 24}
groups: {}
duration: 17s
faults:
  - {at: 2125ms, stop: broker/1, for: 500ms}
expect: {acked: 24, lost: 0, without_writes_us: [8s, 14s]}
