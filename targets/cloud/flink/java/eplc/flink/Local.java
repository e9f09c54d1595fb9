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
    int parallelism = Integer.parseInt(arguments[1]);
    Queries queries = new Queries(new FileInputStream(folder + "/job.properties"));
    Path root = new Path("file", null, folder);
    Configuration settings = Configuration.fromMap(Map.of(
        "rest.address", LOOPBACK, "rest.bind-address", LOOPBACK, "jobmanager.bind-host", LOOPBACK,
        "taskmanager.host", LOOPBACK, "taskmanager.bind-host", LOOPBACK, "restart-strategy.type", "none",
        "execution.checkpointing.dir", new Path(root, "checkpoints").toString(),
        "taskmanager.memory.segment-size", "8 kb"));
    // Each task needs a few buffers for each task that it sends to.
    String buffers = 32 + parallelism * parallelism * queries.number("stages") / 16 + " mb";
    settings.setString("taskmanager.memory.network.min", buffers);
    settings.setString("taskmanager.memory.network.max", buffers);
    StreamExecutionEnvironment environment = StreamExecutionEnvironment.createLocalEnvironment(parallelism, settings);
    Job.add(environment, queries, new Path(root, "spool"), new Path(root, "results"), false);
    try (PrintStream counters = new PrintStream(folder + "/counters", StandardCharsets.UTF_8)) {
      environment.execute().getAllAccumulatorResults().forEach((name, count) -> counters.println(count + " " + name));
    }
    System.exit(0);
  }
}
