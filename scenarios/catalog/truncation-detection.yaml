version: 1
description: An unclean election rewrites offsets that a consumer has passed. Before 2.3 it skips the new records there; from then on it goes back.
kafka: "2.2"
cluster:
  config: {unclean.leader.election.enable: true}
topics:
  orders: {assignment: [[2, 3]]}
producers:
  checkout: {rate: 5, arrivals: even, config: {acks: all}}
groups:
  # The session outlasts the isolation, so the consumer keeps its position.
  billing: {config: {auto.offset.reset: earliest, session.timeout.ms: 60000}}
duration: 20s
faults:
  # Broker 3 stops at offset 10, and the consumer reaches 30.
  - {at: 1850ms, stop: broker/3, for: 5s}
  - {at: 5900ms, kill: broker/2}
  # The consumer hears nothing until the new log has grown past its position.
  - {at: 6s, isolate: consumer/billing/1, from: [broker/3]}
expect: {read_then_lost: 20, skipped: 20}
variants:
  detected: {set: {kafka: "2.3"}, expect: {read_then_lost: 20, skipped: 0}}
