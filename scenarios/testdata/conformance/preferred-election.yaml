version: 1
description: The lead is given back to a replica that is in sync, and 400 ms behind.
kafka: "4.3"
cluster:
  brokers: 2
  config: {auto.leader.rebalance.enable: false}
producers:
  checkout: {rate: 10, arrivals: even, start: 14s, config: {acks: 1}}
groups: {}
duration: 21s
faults:
  - {at: 0s, stop: broker/1, for: 1s}
  - {at: 15s, slow: broker/1, by: 400ms, from: [broker/2]}
  - {at: 19s, elect-preferred: orders/0}
expect: {lost: [1, 14], acked: 70}
variants:
  acks-all: {set: {acks: all}, expect: {lost: 0, acked: 70}}
