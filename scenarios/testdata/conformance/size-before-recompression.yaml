version: 1
description: A batch is over the topic's limit as it arrives, and is refused although the broker's compression would bring it under.
kafka: "4.3"
cluster: {brokers: 1}
topics:
  orders: {config: {compression.type: gzip, max.message.bytes: 4000}}
producers:
  checkout: {rate: 2, arrivals: even, records: 6, size: 6KB}
  audit: {rate: 2, arrivals: even, records: 4, size: 2KB}
groups: {}
duration: 4s
expect: {failed: 6, acked: 4, lost: 0}
