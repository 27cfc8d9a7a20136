version: 1
description: A broker with a failed directory shuts down while acks=0 still sends to it.
kafka: "1.0"
cluster:
  brokers: 1
  metadata: zookeeper
  controllers: 5
  disks: 3
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.flush.offset.checkpoint.interval.ms: 2000
    log.flush.scheduler.interval.ms: 500
    log.retention.check.interval.ms: 3000
    replica.lag.time.max.ms: 3000
    unclean.leader.election.enable: true
    zookeeper.session.timeout.ms: 3000
hardware:
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 3
    replicas: 1
    config:
      flush.ms: 4000
  invoices:
    partitions: 1
    replicas: 1
    config:
      flush.messages: 2
      retention.bytes: 8000
      segment.ms: 2000
  billing-results:
    partitions: 1
    replicas: 1
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    keys: 200
    config:
      acks: 0
      enable.idempotence: false
      linger.ms: 0
      metadata.max.age.ms: 2000
      request.timeout.ms: 2000
      retries: 100
      send.buffer.bytes: 4096
  returns:
    topic: invoices
    rate: 10
    arrivals: poisson
    size: 20
    keys: 10
    config:
      acks: 0
      batch.size: 1000
      enable.idempotence: false
      retries: 100
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 20ms
    config:
      auto.offset.reset: latest
    output:
      topic: billing-results
      config:
        acks: all
        request.timeout.ms: 3000
duration: 60s
faults:
  - {at: 6s, when: election, after: 999.31ms, kill: controller/1, for: 7.676124s, optional: true}
  - {at: 6s, when: controller-handover, after: 28.675ms, power-loss: controllers, pages: prefix, for: 25.391556s, optional: true}
  - {at: 14.261095s, when: election, after: 999.31ms, kill: controller/1, for: 7.676124s, optional: true}
  - {at: 22.52219s, when: election, after: 999.31ms, kill: controller/1, for: 7.676124s, optional: true}
  - {at: 30.783285s, when: election, after: 999.31ms, kill: controller/1, for: 7.676124s, optional: true}
  - {at: 33.953175s, isolate: broker/1, from: [controllers], for: 2.509717s, optional: true}
  - {at: 33.953175s, wipe: disk/1/1, for: 2.509717s, optional: true}
  - {at: 39.04438s, when: election, after: 999.31ms, kill: controller/1, for: 7.676124s, optional: true}
  - {at: 39.553459s, stop: controller, for: 7.179344s, optional: true}
  - {at: 39.553459s, when: controller-active, isolate: it, from: [clients], for: 21.843678s, optional: true}
  - {at: 39.553459s, when: controller-active, power-loss: it, for: 5.23139s, optional: true}
  - {at: 47.305475s, when: election, after: 999.31ms, kill: controller/1, for: 7.676124s, optional: true}
  - {at: 55.56657s, when: election, after: 999.31ms, kill: controller/1, for: 7.676124s, optional: true}
seed: 50018115
seeds: 1
expect:
  verdict: [held, permitted]
