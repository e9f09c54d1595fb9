package eplc.flink;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The head of a parcel: its format (1 byte), stage (1), shard (2) and time (8). Only native code reads the rest. */
final class Parcels {
  /** In place of a stage: a line of results. */
  static final int RESULT = 255;
  /** In place of a stage: the name of a counter, which grows by the time. */
  static final int COUNTER = 254;
  /** In place of a stage: no later parcel of this subtask is older. */
  static final int PROGRESS = 253;

  private static final byte FORMAT = 1;
  private static final int HEAD_BYTES = 12;

  private Parcels() {
  }

  static int stage(byte[] parcel) {
    if (parcel.length < HEAD_BYTES || parcel[0] != FORMAT) {
      throw new IllegalArgumentException("a record is no parcel of format " + FORMAT);
    }
    return Byte.toUnsignedInt(parcel[1]);
  }

  static int shard(byte[] parcel) {
    return ByteBuffer.wrap(parcel).getChar(2);
  }

  static long time(byte[] parcel) {
    return ByteBuffer.wrap(parcel).getLong(4);
  }

  static String text(byte[] parcel) {
    return new String(parcel, HEAD_BYTES, parcel.length - HEAD_BYTES, StandardCharsets.UTF_8);
  }

  static byte[] progress(long time) {
    return ByteBuffer.allocate(HEAD_BYTES).put(FORMAT).put((byte) PROGRESS).putChar('\0').putLong(time).array();
  }
}
