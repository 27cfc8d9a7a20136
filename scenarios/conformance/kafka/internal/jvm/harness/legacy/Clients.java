import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The clients of Kafka 0.10.2, with the later methods that the programs call. */
final class Clients {
    private Clients() {}

    static final class Producer extends KafkaProducer<byte[], byte[]> {
        Producer(Properties config) {
            super(config, new ByteArraySerializer(), new ByteArraySerializer());
        }

        void close(Duration timeout) {
            close(timeout.toMillis(), TimeUnit.MILLISECONDS);
        }

        // A scenario of this release cannot have transactions.
        void initTransactions() { throw new UnsupportedOperationException(); }
        void beginTransaction() { throw new UnsupportedOperationException(); }
        void commitTransaction() { throw new UnsupportedOperationException(); }
        void abortTransaction() { throw new UnsupportedOperationException(); }
    }

    static final class Consumer extends KafkaConsumer<byte[], byte[]> {
        static {
            // It logs the moves of its position only at this level.
            for (String name : new String[] {"Fetcher", "ConsumerCoordinator"}) {
                System.setProperty("org.slf4j.simpleLogger.log.org.apache.kafka.clients.consumer.internals." + name, "debug");
            }
        }

        Consumer(Properties config) {
            super(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        }

        ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
            return poll(timeout.toMillis());
        }

        /** Waits for a position however long it takes, as the next poll would. */
        long position(TopicPartition partition, Duration timeout) {
            return position(partition);
        }

        /** The client does not tell. Its poll blocks through a rebalance, so it is never idle in one that it knows of. */
        int generation() {
            return 0;
        }
    }
}
