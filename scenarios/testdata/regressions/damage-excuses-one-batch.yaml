version: 1
description: One damaged batch of __consumer_offsets does not excuse a coordinator that forgets every commit.
bug: forget-offsets
cluster: {config: {min.insync.replicas: 2}}
producers: {p: {rate: 1, size: 8}}
groups:
  billing: {commit: after-processing, config: {auto.offset.reset: latest}}
faults:
  - {at: 3s, corrupt: brokers}
  - {at: 40s, stop: consumer/billing/1, for: 15s}
  - {at: 45s, stop: coordinator(billing), for: 5s}
seeds: 1
expect:
  verdict: violated
