import java.lang.reflect.Method;
import java.util.Collection;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Prints what Kafka's own classes say. */
public final class Report {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("defaults")) {
            defaults("broker", kafka.server.KafkaConfig$.MODULE$.configDef());
            defaults("producer", ProducerConfig.configDef());
            defaults("consumer", ConsumerConfig.configDef());
        } else {
            partitions(Integer.parseInt(args[1]), Integer.parseInt(args[2]));
        }
    }

    /** Prints "ROLE NAME=DEFAULT" for each public setting, and "ROLE NAME" if it has no default. */
    private static void defaults(String role, ConfigDef settings) {
        for (ConfigDef.ConfigKey key : new TreeMap<>(settings.configKeys()).values()) {
            if (!key.internalConfig) {
                System.out.println(role + " " + key.name + (key.hasDefault() && key.defaultValue != null ? "=" + text(key.defaultValue) : ""));
            }
        }
    }

    private static String text(Object value) {
        if (value instanceof Collection<?> items) {
            return items.stream().map(Report::text).collect(Collectors.joining(","));
        }
        return value instanceof Class<?> type ? type.getName() : value.toString();
    }

    /** Prints the partition of key-0, key-1 and so on, one a line. */
    private static void partitions(int keys, int partitions) throws Exception {
        Method place = Class.forName("org.apache.kafka.clients.producer.internals.BuiltInPartitioner")
            .getMethod("partitionForKey", byte[].class, int.class);
        StringBuilder lines = new StringBuilder();
        for (int i = 0; i < keys; i++) {
            lines.append(place.invoke(null, ("key-" + i).getBytes(), partitions)).append('\n');
        }
        System.out.print(lines);
    }
}
