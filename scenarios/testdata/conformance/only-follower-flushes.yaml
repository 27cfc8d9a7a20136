version: 1
description: Only the follower syncs each record. Both lose power, the leader last, so the replica without the records leads again.
kafka: "4.3"
cluster:
  brokers: 2
  nodes:
    2: {config: {log.flush.interval.messages: 1}}
producers:
  checkout: {rate: 4, arrivals: even, records: 10}
groups: {}
duration: 20s
faults:
  - {at: 4s, power-loss: broker/2}
  - {at: 8s, power-loss: broker/1}
expect: {acked: 10, lost: 10}
