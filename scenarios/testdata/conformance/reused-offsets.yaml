version: 1
description: The log is cut below two consumers that know no leader epochs. One finds it short and resets; the other finds it regrown and skips.
kafka: "0.10.2"
cluster:
  brokers: 2
  config: {offsets.topic.num.partitions: 1, offsets.topic.replication.factor: 2}
topics:
  orders: {replicas: 1, config: {flush.messages: 10}}
producers:
  checkout: {rate: 5, arrivals: even, records: 15, config: {acks: 1}}
  audit: {rate: 5, arrivals: even, start: 25s, records: 8, config: {acks: 1, retries: 10}}
groups:
  billing: &group {commit: after-processing, config: {auto.offset.reset: earliest, session.timeout.ms: 60000}}
  mail: *group
duration: 29s
faults:
  - {at: 4s, pause: consumer/billing/1}
  # The kill closes the connections. A fetch to a machine that only went silent would wait for five minutes.
  - {at: 5s, kill: broker/1, for: 10s}
  - {at: 5500ms, power-loss: broker/1, for: 500ms}
expect: {lost: 5, read_then_lost: 5, skipped: 5, reprocessed: 10}
