package eplc.flink;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** The compiled queries as a part of any job: parcels in, from any source, and lines of results out, to any sink. */
public final class Queries implements Serializable {
  private static final long serialVersionUID = 1;

  private final Properties description = new Properties();

  Queries(InputStream properties) throws IOException {
    try (properties) {
      description.load(new InputStreamReader(properties, StandardCharsets.UTF_8));
    }
  }

  /** Those of this jar. */
  public static Queries load() throws IOException {
    return new Queries(Queries.class.getResourceAsStream("job.properties"));
  }

  /**
   * The parcels may come in any order, and more than once. Each result has its time as its timestamp, and the
   * progress of the frames becomes watermarks.
   */
  public DataStream<String> apply(DataStream<byte[]> parcels) {
    return union(byStage(parcels));
  }

  /** The same, as a stream for each stage that has results. A sink of its parallelism keeps each key's order. */
  public List<DataStream<String>> byStage(DataStream<byte[]> parcels) {
    List<SingleOutputStreamOperator<byte[]>> stages = new ArrayList<>();
    List<DataStream<String>> results = new ArrayList<>();
    for (int stage = 0; stage < number("stages"); stage++) {
      List<DataStream<byte[]>> inputs = new ArrayList<>();
      for (String from : get(stage + ".from", "").split(" ")) {
        inputs.add(addressedTo(stage, from.equals("spool") ? parcels : stages.get(Integer.parseInt(from))));
      }
      stages.add(run(stage, union(inputs)));
      if (number(stage + ".outputs") > 0 || results.isEmpty() && stage + 1 == number("stages")) {
        results.add(chained(addressedTo(Parcels.RESULT, stages.get(stage)).map(Parcels::text, Types.STRING),
            stages.get(stage), "results"));
      }
    }
    return results;
  }

  /** The function of one stage, for a job that joins them itself. */
  public Stage stage(int number) {
    return new Stage(this, number);
  }

  private SingleOutputStreamOperator<byte[]> run(int number, DataStream<byte[]> input) {
    Stage stage = stage(number);
    int wanted = input.getExecutionEnvironment().getParallelism();
    SingleOutputStreamOperator<byte[]> output = input.keyBy(stage.keys(), Types.INT)
        .process(stage, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
        .setParallelism(Math.min(wanted, stage.shards())).setMaxParallelism(stage.shards())
        .name("stage " + (number + 1)).uid("eplc-" + id() + "-" + number);
    WatermarkStrategy<byte[]> progress = WatermarkStrategy.<byte[]>forGenerator(context -> new Progress())
        .withTimestampAssigner((parcel, before) -> Parcels.time(parcel));
    return chained(output.assignTimestampsAndWatermarks(progress), output, "progress");
  }

  private static SingleOutputStreamOperator<byte[]> addressedTo(int stage, DataStream<byte[]> parcels) {
    return chained(parcels.filter(parcel -> Parcels.stage(parcel) == stage), parcels, "select");
  }

  /** It stays in the task before it, so that no record changes its place. */
  private static <T> SingleOutputStreamOperator<T> chained(SingleOutputStreamOperator<T> next, DataStream<?> before,
      String name) {
    int most = before.getTransformation().getMaxParallelism();
    return (most > 0 ? next.setMaxParallelism(most) : next).setParallelism(before.getParallelism()).name(name);
  }

  @SuppressWarnings("unchecked")
  private static <T> DataStream<T> union(List<DataStream<T>> streams) {
    return streams.stream().reduce((some, more) -> some.union(more)).orElseThrow();
  }

  String id() {
    return get("id", "");
  }

  String get(String key, String otherwise) {
    return description.getProperty(key, otherwise);
  }

  int number(String key) {
    return Integer.parseInt(description.getProperty(key));
  }

  /** Results of the very time that a stage has reached may still come. */
  private static final class Progress implements WatermarkGenerator<byte[]> {
    private long reached = Long.MIN_VALUE;

    @Override
    public void onEvent(byte[] parcel, long time, WatermarkOutput output) {
      if (Parcels.stage(parcel) == Parcels.PROGRESS) {
        reached = time == Long.MAX_VALUE ? time : time - 1;
      }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
      output.emitWatermark(new Watermark(reached));
    }
  }
}
