version: 1
description: A group's only member is stopped for good, and a later fault that never ends strikes its machine too.
faults:
  - {at: 10s, stop: consumer/billing/1, for: forever}
  - {at: 20s, isolate: consumer/billing/1, for: forever}
expect:
  verdict: [held, permitted]
