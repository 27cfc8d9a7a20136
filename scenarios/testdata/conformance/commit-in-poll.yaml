version: 1
description: A consumer that auto-commits is killed in a poll of 10 records, long after a commit was due.
kafka: "4.3"
cluster:
  brokers: 1
  config: {offsets.topic.num.partitions: 1}
producers:
  checkout: {rate: 10, arrivals: even, records: 10, config: {linger.ms: 2000}}
groups:
  billing:
    processing: 1s
    config: {auto.offset.reset: earliest, session.timeout.ms: 10000, auto.commit.interval.ms: 1000}
duration: 9s
faults:
  - {at: 7700ms, kill: consumer/billing/1}
expect: {skipped: 0, reprocessed: 5}
