package eplc.flink;

import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/**
 * When the batches of each split aggregate begin. The merge step finds out, and since a job has no way back, the
 * JobManager tells the partial steps. Until then those pass each row on, which changes no result.
 */
final class Anchors {
  private static final long UNKNOWN = Long.MAX_VALUE;
  private static final long POLL_NANOS = 50_000_000;

  private final RuntimeContext context;
  private final String name;
  private long[] known;
  private long askedAt = System.nanoTime() - POLL_NANOS;

  Anchors(RuntimeContext context, String job, int count) {
    this.context = context;
    name = "eplc anchors " + job;
    known = new long[count];
    Arrays.fill(known, UNKNOWN);
  }

  static boolean areComplete(long[] anchors) {
    return Arrays.stream(anchors).noneMatch(anchor -> anchor == UNKNOWN);
  }

  /** Passes on what is new in {@code own}, and gives all that is known. */
  long[] exchange(long[] own) throws IOException {
    long[] joined = new Least().add(own, known);
    if (!Arrays.equals(joined, known) || !areComplete(known) && System.nanoTime() - askedAt >= POLL_NANOS) {
      known = ((StreamingRuntimeContext) context).getGlobalAggregateManager()
          .updateGlobalAggregate(name, joined, new Least());
      askedAt = System.nanoTime();
    }
    return known;
  }

  long[] known() {
    return known;
  }

  private static final class Least implements AggregateFunction<long[], long[], long[]> {
    private static final long serialVersionUID = 1;

    @Override
    public long[] createAccumulator() {
      return new long[0];
    }

    @Override
    public long[] add(long[] some, long[] others) {
      long[] least = some.clone();
      Arrays.setAll(least, n -> n < others.length ? Math.min(some[n], others[n]) : some[n]);
      return least;
    }

    @Override
    public long[] getResult(long[] least) {
      return least;
    }

    @Override
    public long[] merge(long[] some, long[] others) {
      return some.length > 0 ? add(some, others) : others;
    }
  }
}
