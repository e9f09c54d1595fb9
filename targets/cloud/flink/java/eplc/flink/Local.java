package eplc.flink;

import java.io.FileInputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** For {@code eplc run}: the job of a folder, on a cluster inside this process that listens only on loopback. */
final class Local {
  private static final String LOOPBACK = "127.0.0.1";

  private Local() {
  }

  /** The arguments are the folder, which has job.properties and spool/, and the parallelism. */
  public static void main(String[] arguments) throws Exception {
    String folder = arguments[0];
    Configuration configuration = Configuration.fromMap(Map.of(
        "rest.address", LOOPBACK, "rest.bind-address", LOOPBACK, "jobmanager.bind-host", LOOPBACK,
        "taskmanager.host", LOOPBACK, "taskmanager.bind-host", LOOPBACK, "restart-strategy.type", "none",
        "execution.checkpointing.dir", "file://" + folder + "/checkpoints", "execution.buffer-timeout.interval", "5 ms",
        "taskmanager.memory.network.min", "64 mb", "taskmanager.memory.network.max", "64 mb"));
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.createLocalEnvironment(Integer.parseInt(arguments[1]), configuration);
    Queries queries = new Queries(new FileInputStream(folder + "/job.properties"));
    Path root = new Path("file", null, folder);
    Job.add(environment, queries, new Path(root, "spool"), new Path(root, "results"), false);
    try (PrintStream counters = new PrintStream(folder + "/counters", StandardCharsets.UTF_8)) {
      environment.execute().getAllAccumulatorResults().forEach((name, count) -> counters.println(count + " " + name));
    }
    System.exit(0);
  }
}
