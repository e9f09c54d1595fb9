package eplc.flink;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/**
 * One stage of the compiled queries, from parcels to parcels. Key its input by {@link #keys}, and give it as many key
 * groups as it has shards.
 *
 * <p>The keyed state of a shard is what its native code last saved, and the parcels since. So a checkpoint is
 * complete at any moment without a pause for saving, and saving takes a fixed share of the time.
 */
public final class Stage extends KeyedProcessFunction<Integer, byte[], byte[]> {
  private static final long serialVersionUID = 1;
  private static final long LEAST_JOURNAL_BYTES = 256 << 10;

  private final Queries queries;
  private final int number;

  private transient ValueState<byte[]> saved;
  private transient ListState<byte[]> journal;
  private transient Map<Integer, Running> running;
  private transient Anchors anchors;
  private transient int ownShards;
  private transient long progress;

  private static final class Running {
    private Shard shard;
    private long[] anchors;
    private long journalRoom;
    private long progress;
  }

  Stage(Queries queries, int number) {
    this.queries = queries;
    this.number = number;
  }

  /** Gives each shard a key group of its own, so that Flink spreads them evenly. */
  public KeySelector<byte[], Integer> keys() {
    int[] keys = new int[shards()];
    for (int key = 1, found = 0; found < keys.length; key++) {
      int group = KeyGroupRangeAssignment.assignToKeyGroup(key, keys.length);
      if (keys[group] == 0) {
        keys[group] = key;
        found++;
      }
    }
    return parcel -> keys[Parcels.shard(parcel)];
  }

  /** The highest parallelism that it can have. */
  public int shards() {
    return queries.number(number + ".shards");
  }

  @Override
  public void open(OpenContext context) {
    saved = getRuntimeContext().getState(new ValueStateDescriptor<>("saved", BytePrimitiveArraySerializer.INSTANCE));
    journal = getRuntimeContext()
        .getListState(new ListStateDescriptor<>("journal", BytePrimitiveArraySerializer.INSTANCE));
    running = new HashMap<>();
    anchors = new Anchors(getRuntimeContext(), queries.id(), queries.number("anchors"));
    TaskInfo task = getRuntimeContext().getTaskInfo();
    ownShards = KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
        shards(), task.getNumberOfParallelSubtasks(), task.getIndexOfThisSubtask()).getNumberOfKeyGroups();
    progress = Long.MIN_VALUE;
  }

  @Override
  public void processElement(byte[] parcel, Context context, Collector<byte[]> out) throws Exception {
    Running current = find(Parcels.shard(parcel));
    emit(current.shard.take(parcel), out);
    current.journalRoom -= parcel.length;
    if (learnsAnchors(current) || current.journalRoom < 0 || queries.number("repeatable") == 0) {
      byte[] state = current.shard.save();
      saved.update(state);
      journal.clear();
      current.journalRoom = Math.max(2L * state.length, LEAST_JOURNAL_BYTES);
    } else {
      journal.add(parcel);
    }
    reportProgress(current, out);
  }

  private Running find(int shard) throws Exception {
    Running found = running.get(shard);
    if (found == null) {
      found = new Running();
      found.shard = new Shard(queries, number, shard);
      found.progress = Long.MIN_VALUE;
      running.put(shard, found);
      if (saved.value() != null) {
        found.shard.restore(saved.value());
        journal.get().forEach(found.shard::take);
      }
    }
    return found;
  }

  private void emit(byte[] parcels, Collector<byte[]> out) {
    for (ByteBuffer rest = ByteBuffer.wrap(parcels); rest.hasRemaining();) {
      byte[] parcel = new byte[rest.getInt()];
      rest.get(parcel);
      if (Parcels.stage(parcel) == Parcels.COUNTER) {
        getRuntimeContext().getLongCounter(Parcels.text(parcel)).add(Parcels.time(parcel));
      } else {
        out.collect(parcel);
      }
    }
  }

  /** The journal does not hold them, so the shard is saved whenever they change. */
  private boolean learnsAnchors(Running current) throws Exception {
    long[] before = current.anchors;
    if (before != null && Anchors.areComplete(before)) {
      return false;
    }
    current.anchors = current.shard.exchangeAnchors(anchors.exchange(current.shard.exchangeAnchors(anchors.known())));
    return !Arrays.equals(before, current.anchors);
  }

  private void reportProgress(Running current, Collector<byte[]> out) {
    boolean wasLast = current.progress <= progress || progress == Long.MIN_VALUE;
    current.progress = current.shard.progress();
    if (wasLast && running.size() == ownShards) {
      long least = running.values().stream().mapToLong(shard -> shard.progress).min().getAsLong();
      if (least > progress) {
        progress = least;
        out.collect(Parcels.progress(least));
      }
    }
  }

  @Override
  public void close() {
    if (running != null) {
      running.values().forEach(current -> current.shard.close());
    }
  }
}
