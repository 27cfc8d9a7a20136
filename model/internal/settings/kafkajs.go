package settings

// kafkajs is that of version 2.2.4, whatever the cluster's release. The names are the options of its
// client, its producer and its consumer, and those of send, subscribe and run.

func kafkaJSClientRows() []row {
	return []row{
		{name: "connectionTimeout", key: "socket.connection.setup.timeout.ms", parse: intMillis(1), value: "1000"},
		{name: "requestTimeout", key: "request.timeout.ms", parse: intMillis(1), value: "30000"},
		{name: "metadataMaxAge", key: "metadata.max.age.ms", parse: intMillis(1), value: "300000"},
		{name: "retry.initialRetryTime", key: "retry.backoff.ms", parse: intMillis(1), value: "300"},
		{name: "retry.maxRetryTime", key: "retry.backoff.max.ms", parse: intMillis(1), value: "30000"},
	}
}

func kafkaJSProducer() library {
	return library{append(kafkaJSClientRows(), []row{
		{name: "acks", parse: acks, words: "0=0 1=1 -1=all", value: "-1"},
		{name: "retry.retries", key: "retries", parse: whole(0, maxInt), value: "5"},
		{name: "idempotent", key: "enable.idempotence", parse: boolean, value: "false"},
		{name: "transactionalId", key: "transactional.id", parse: anyText},
		{name: "transactionTimeout", key: "transaction.timeout.ms", parse: intMillis(1), value: "60000"},
		{name: "maxInFlightRequests", key: "max.in.flight.requests.per.connection", parse: whole(1, maxInt), value: "1000000"},
		{name: "timeout", key: "ack.timeout.ms", parse: intMillis(1), value: "30000"},
		{name: "compression", key: "compression.type", parse: anyCodec, words: "None=none GZIP=gzip Snappy=snappy LZ4=lz4 ZSTD=zstd", value: "None"},
	}...), plainConnections + unboundedBuffer + noDeadline + "linger.ms=0 batch.size=0 max.request.size=2147483647 max.block.ms=9300"}
}

func kafkaJSConsumer() library {
	return library{append(kafkaJSClientRows(), []row{
		{name: "retry.retries", key: "fetch.loop.retries", parse: whole(0, maxInt), value: "5"},
		{name: "autoCommit", key: "enable.auto.commit", parse: boolean, value: "true"},
		{name: "fromBeginning", key: "auto.offset.reset", parse: earliestOrLatest, words: "true=earliest false=latest", value: "false"},
		{name: "readUncommitted", key: "isolation.level", parse: isolation, words: "true=read_uncommitted false=read_committed", value: "false"},
		{name: "sessionTimeout", key: "session.timeout.ms", parse: intMillis(1), value: "30000"},
		{name: "heartbeatInterval", key: "heartbeat.interval.ms", parse: intMillis(1), value: "3000"},
		{name: "rebalanceTimeout", key: "max.poll.interval.ms", parse: intMillis(1), value: "60000"},
		{name: "rackId", key: "client.rack", parse: anyText},
		{name: "maxWaitTimeInMs", key: "fetch.max.wait.ms", parse: intMillis(0), value: "5000"},
		{name: "minBytes", key: "fetch.min.bytes", parse: whole(0, maxInt), value: "1"},
		{name: "maxBytes", key: "fetch.max.bytes", parse: whole(0, maxInt), value: "10485760"},
		{name: "maxBytesPerPartition", key: "max.partition.fetch.bytes", parse: whole(0, maxInt), value: "1048576"},
	}...), plainConnections + "partition.assignment.strategy=roundrobin max.poll.records=2147483647"}
}
