version: 1
description: The active controller dies. Leaders need no controller while nothing else fails, so clients notice nothing.
cluster:
  controllers: 3
duration: 30s
faults:
  - {at: 10s, kill: controller, for: forever}
expect: {writes: continue, reads: continue, lost: 0, verdict: held}
