import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;

/**
 * A producing application. It sends a record for each line "ID KEY" of its input, where a KEY of -1 is none.
 * Arguments: properties file, topic, partition or -1, value size, transaction length in microseconds,
 * aborts per million, and a topic to warm up on, if any.
 */
public final class Produce {
    private final BlockingQueue<String> due = new LinkedBlockingQueue<>();
    private final Random random = new Random();
    private final Properties config;
    private final String topic;
    private final Integer partition;
    private final int size;
    private final long transactionMicros;
    private final int abortsPerMillion;
    private volatile Exception sendError; // since the transaction began

    private Produce(String[] args) throws Exception {
        config = Harness.load(args[0]);
        topic = args[1];
        partition = args[2].equals("-1") ? null : Integer.valueOf(args[2]);
        size = Integer.parseInt(args[3]);
        transactionMicros = Long.parseLong(args[4]);
        abortsPerMillion = Integer.parseInt(args[5]);
    }

    public static void main(String[] args) throws Exception {
        Produce application = new Produce(args);
        if (args.length > 6) {
            application.warmUp(args[6]);
        }
        Thread input = new Thread(() -> new BufferedReader(new InputStreamReader(System.in)).lines().forEach(application.due::add));
        input.setDaemon(true);
        input.start();
        while (true) {
            application.runUntilError();
        }
    }

    /** Has every JVM load and compile its write path, which would otherwise delay the first records. */
    private void warmUp(String spareTopic) throws Exception {
        Properties plain = new Properties();
        plain.put("bootstrap.servers", config.get("bootstrap.servers"));
        plain.put("client.id", spareTopic);
        plain.put("acks", "all");
        plain.put("linger.ms", "0");
        try (Clients.Producer producer = new Clients.Producer(plain)) {
            int partitions = producer.partitionsFor(spareTopic).size();
            for (int i = 0; i < 30; i++) {
                producer.send(new ProducerRecord<>(spareTopic, i % partitions, null, new byte[size])).get();
            }
        }
    }

    /** After an error in a transaction, the producer is dropped. The next one aborts what is open. */
    private void runUntilError() throws InterruptedException {
        boolean transactional = !config.getProperty("transactional.id", "").isEmpty();
        Clients.Producer producer = new Clients.Producer(config);
        try {
            producer.partitionsFor(topic);
            if (transactional) {
                producer.initTransactions();
            }
            Harness.say("ready");
            while (true) {
                if (transactional) {
                    transact(producer);
                } else {
                    send(producer, due.take());
                }
            }
        } catch (KafkaException | IllegalStateException e) {
            e.printStackTrace();
            producer.close(Duration.ZERO);
            Harness.say("dropped");
        }
    }

    private void transact(Clients.Producer producer) throws InterruptedException {
        String line = due.take();
        long end = System.nanoTime() + transactionMicros * 1000;
        Harness.say("begin");
        sendError = null;
        producer.beginTransaction();
        while (line != null || System.nanoTime() < end) {
            if (line != null) {
                Harness.say("join", line);
                send(producer, line);
            }
            throwSendError();
            line = due.poll(Math.min(end - System.nanoTime(), 10_000_000), TimeUnit.NANOSECONDS);
        }
        producer.flush(); // so that aborted records reach the log too
        throwSendError();
        boolean commit = random.nextInt(1_000_000) >= abortsPerMillion;
        Harness.say(commit ? "commit" : "abort");
        if (commit) {
            producer.commitTransaction();
        } else {
            producer.abortTransaction();
        }
        Harness.say("ended");
    }

    private void throwSendError() {
        if (sendError != null) {
            throw new KafkaException(sendError);
        }
    }

    private void send(Clients.Producer producer, String line) {
        String[] words = line.split(" ");
        long id = Long.parseLong(words[0]);
        byte[] key = words[1].equals("-1") ? null : ("key-" + words[1]).getBytes();
        byte[] value = ByteBuffer.allocate(size).putLong(id).array();
        try {
            producer.send(new ProducerRecord<>(topic, partition, key, value), (where, error) -> {
                if (error == null) {
                    Harness.say("acked", id, where.partition(), where.offset());
                } else {
                    sendError = error;
                    Harness.say("failed", id, where == null ? -1 : where.partition(), error.getClass().getSimpleName());
                }
            });
        } catch (KafkaException | IllegalStateException e) {
            Harness.say("failed", id, -1, e.getClass().getSimpleName());
            throw e;
        }
    }
}
