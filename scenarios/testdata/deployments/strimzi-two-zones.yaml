apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: harbour}
spec:
  kafka:
    version: 4.1.1
    rack: {topologyKey: topology.kubernetes.io/zone}
    config:
      default.replication.factor: 4
      offsets.topic.replication.factor: 4
      min.insync.replicas: 2
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata: {name: voters-east, labels: {strimzi.io/cluster: harbour}}
spec:
  replicas: 2
  roles: [controller]
  storage: {type: persistent-claim, size: 200Gi}
  template:
    pod:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [east]}]
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata: {name: voters-west, labels: {strimzi.io/cluster: harbour}}
spec:
  replicas: 1
  roles: [controller]
  storage: {type: persistent-claim, size: 200Gi}
  template:
    pod:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [west]}]
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata: {name: data-east, labels: {strimzi.io/cluster: harbour}}
spec:
  replicas: 2
  roles: [broker]
  storage: {type: persistent-claim, size: 200Gi}
  template:
    pod:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [east]}]
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata: {name: data-west, labels: {strimzi.io/cluster: harbour}}
spec:
  replicas: 2
  roles: [broker]
  storage: {type: persistent-claim, size: 200Gi}
  template:
    pod:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [west]}]
