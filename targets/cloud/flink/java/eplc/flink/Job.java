package eplc.flink;

import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;

/** The jar's own job: from the spool to files of results, which each checkpoint commits. */
public final class Job {
  private static final long CHECKPOINT_MILLIS = 10_000;

  private Job() {
  }

  public static void main(String[] arguments) throws Exception {
    List<String> flags = List.of(arguments).subList(Math.min(arguments.length, 2), arguments.length);
    if (arguments.length < 2 || !List.of("--once").containsAll(flags)) {
      throw new IllegalArgumentException("the arguments are: SPOOL RESULTS [--once]");
    }
    StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
    Queries queries = Queries.load();
    add(environment, queries, new Path(arguments[0]), new Path(arguments[1]), flags.isEmpty());
    environment.execute("eplc " + queries.get("node", ""));
  }

  static void add(StreamExecutionEnvironment environment, Queries queries, Path spool, Path results, boolean follows) {
    if (!environment.getCheckpointConfig().isCheckpointingEnabled()) {
      environment.enableCheckpointing(CHECKPOINT_MILLIS);
    }
    // No function here changes a record, so none needs a copy.
    environment.getConfig().enableObjectReuse();
    List<DataStream<String>> stages = queries.byStage(
        environment.fromSource(Spool.source(spool, follows), WatermarkStrategy.noWatermarks(), "spool").uid("spool"));
    FileSink<String> files = FileSink.forRowFormat(results, new SimpleStringEncoder<String>())
        .withBucketAssigner(new BasePathBucketAssigner<>())
        .withRollingPolicy(OnCheckpointRollingPolicy.build()).build();
    for (int n = 0; n < stages.size(); n++) {
      stages.get(n).sinkTo(files).setParallelism(stages.get(n).getParallelism()).name("files").uid("files-" + n);
    }
  }
}
