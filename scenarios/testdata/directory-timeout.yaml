version: 1
description: A broker cannot tell the controller of a failed log directory, and shuts down.
cluster:
  disks: 2
  config: {log.dir.failure.timeout.ms: 2000, log.flush.interval.messages: 1, metadata.log.dir: /metadata}
groups: {}
duration: 15s
faults:
  - {at: 5s, isolate: broker/1, from: [controller], for: 5s}
  - {at: 5s, disk-error: disk/1/1, for: 5s}
