version: 1
description: The request to commit one transaction arrives during the next (KAFKA-17754).
kafka: "4.3"
cluster:
  brokers: 1
  config: {transaction.version: 1, transaction.state.log.num.partitions: 1, offsets.topic.num.partitions: 1}
producers:
  checkout:
    rate: 1
    arrivals: even
    records: 12
    transactions: {length: 6500ms}
    config: {transactional.id: checkout, request.timeout.ms: 1000}
groups:
  billing: {config: {isolation.level: read_committed, auto.offset.reset: earliest}}
duration: 16s
faults:
  - {at: 6250ms, hold: producer/checkout, for: 4250ms}
expect: {lost: 0, anomalies: {torn-transaction: 1}}
variants:
  epoch-per-transaction: {set: {transaction.version: 2}, expect: {acked: 12, processed: 12, verdict: held}}
