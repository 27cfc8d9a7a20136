import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's clients. The class of this name in legacy stands in for it on 0.10.2. */
final class Clients {
    private Clients() {}

    static final class Producer extends KafkaProducer<byte[], byte[]> {
        Producer(Properties config) {
            super(config, new ByteArraySerializer(), new ByteArraySerializer());
        }
    }

    static final class Consumer extends KafkaConsumer<byte[], byte[]> {
        Consumer(Properties config) {
            super(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        }

        int generation() {
            return groupMetadata().generationId();
        }
    }
}
