import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Starts Kafka. Arguments: its properties file and, under KRaft, those of kafka-storage for an
 * empty log directory. Formatting in the same JVM saves starting another.
 */
public final class Node {
    public static void main(String[] args) throws Exception {
        String[] dirs = Harness.load(args[0]).getProperty("log.dirs").split(",");
        if (args.length > 1 && !Arrays.stream(dirs).allMatch(dir -> Files.exists(Path.of(dir, "meta.properties")))) {
            // By reflection, since older releases lack the method.
            Class.forName("kafka.tools.StorageTool").getMethod("execute", String[].class, PrintStream.class)
                .invoke(null, Arrays.copyOfRange(args, 1, args.length), System.err);
        }
        kafka.Kafka.main(new String[] {args[0]});
    }
}
