version: 1
description: A broker dies between a write and its fsync. It finds the record after the restart, acknowledges its retry without an fsync, and loses power.
kafka: "4.3"
cluster:
  brokers: 1
  config:
    log.flush.interval.messages: 1
    # If a checkpoint meets the error first, nothing is lost. That of the log start offsets still can.
    replica.high.watermark.checkpoint.interval.ms: 2000000000
    log.flush.offset.checkpoint.interval.ms: 2000000000
producers:
  checkout: {rate: 1, arrivals: even, records: 3}
groups: {}
duration: 25s
faults:
  - {at: 1500ms, disk-error: broker/1, for: 1s}
  - {at: 24s, power-loss: broker/1}
expect: {acked: 3, lost: some}
