version: 1
description: A coordinator that forgets the offsets of a transactional group is caught before KIP-447 too.
kafka: "2.3"
bug: forget-offsets
topics: {orders: {}, invoices: {}}
producers: {checkout: {topic: orders, config: {acks: all}}}
groups:
  billing:
    output: {topic: invoices, config: {transactional.id: billing}}
    config: {auto.offset.reset: latest}
duration: 30s
faults:
  - {at: 5s, stop: consumer/billing/1, for: 15s}
  - {at: 8s, stop: coordinator(billing), for: 5s}
seeds: 1
expect:
  verdict: violated
