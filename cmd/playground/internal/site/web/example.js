const BROKER = `# Three brokers that are their own controllers.
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@kafka-1:9093,2@kafka-2:9093,3@kafka-3:9093
default.replication.factor=3
`;

const PRODUCER = `bootstrap.servers=kafka-1:9092
acks=1
`;

/** Returns the files of a small deployment that loses records. */
export const exampleFiles = () => [new File([BROKER], "server.properties"), new File([PRODUCER], "producer.properties")];
