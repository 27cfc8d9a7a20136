version: 1
description: A leader that is cut off usually blocks on an idle partition of the offsets topic, and so goes on acknowledging.
kafka: "0.10.2"
cluster:
  brokers: 2
  config: {offsets.topic.replication.factor: 2}
producers:
  checkout: {rate: 2, arrivals: even, records: 42, config: {acks: 1}}
groups:
  billing: {config: {auto.offset.reset: earliest}}
duration: 24s
faults:
  - {at: 1250ms, isolate: broker/1}
  - {at: 22s, kill: broker/1}
expect: {lost: [18, 39]}
