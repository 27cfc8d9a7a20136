version: 1
description: The leader flushes every record, and returns with an empty disk.
kafka: "4.3"
cluster:
  brokers: 2
  config: {log.flush.interval.messages: 1}
topics:
  orders: {replicas: 1}
producers:
  checkout: {rate: 10, arrivals: even, records: 20}
groups: {}
duration: 15s
faults:
  - {at: 3s, wipe: leader(orders/0)}
expect: {lost: 20}
variants:
  two-replicas: {set: {replicas: 2}, expect: {lost: 0, acked: 20}}
  # Unless it reports its new directory before it is unfenced, the replica waits for the next election.
  no-rebalance: {set: {auto.leader.rebalance.enable: false}, expect: {acked: 20, verdict: permitted}}
  unclean-sweep:
    set: {auto.leader.rebalance.enable: false, unclean.leader.election.enable: true, unclean.leader.election.interval.ms: 60000}
    expect: {lost: 20}
