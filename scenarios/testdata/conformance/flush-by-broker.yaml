version: 1
description: Three brokers have different flush settings, and each syncs its replica by its own.
kafka: "4.3"
cluster:
  brokers: 3
  nodes:
    2: {config: {log.flush.interval.messages: 1}}
    3: {config: {log.flush.interval.messages: 5}}
producers:
  checkout: {rate: 3, arrivals: even, records: 12}
groups: {}
duration: 5s
expect: {acked: 12}
