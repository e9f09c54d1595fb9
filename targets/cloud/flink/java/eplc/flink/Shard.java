package eplc.flink;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** One shard of a stage's compiled queries, in native memory. runtime/host/flink/shard.h has the contracts. */
final class Shard implements AutoCloseable {
  private static String library;

  private final long handle;

  Shard(Queries queries, int stage, int number) throws IOException {
    String own = load(queries.get("library", ""));
    handle = open(utf8(queries.get(stage + ".library", own)), utf8(queries.get(stage + ".symbol", "")), number,
        utf8(queries.get("format", "jsonl")), utf8(queries.get("output", "")));
  }

  /** Without a path it is in the jar. Each class loader needs a copy of its own. */
  private static synchronized String load(String path) throws IOException {
    if (library == null) {
      String file = path.isEmpty() ? unpack() : path;
      System.load(file);
      library = file;
    }
    return library;
  }

  private static String unpack() throws IOException {
    Path folder = Files.createTempDirectory("eplc");
    Path file = folder.resolve("libjob.so");
    folder.toFile().deleteOnExit();
    file.toFile().deleteOnExit();
    try (InputStream packed = Shard.class.getResourceAsStream("libjob.so")) {
      Files.copy(packed, file, StandardCopyOption.REPLACE_EXISTING);
    }
    return file.toString();
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  byte[] take(byte[] parcel) {
    return take(handle, parcel);
  }

  long progress() {
    return progress(handle);
  }

  long[] exchangeAnchors(long[] known) {
    long[] own = known.clone();
    exchangeAnchors(handle, own);
    return own;
  }

  byte[] save() {
    return save(handle);
  }

  void restore(byte[] state) {
    restore(handle, state);
  }

  @Override
  public void close() {
    close(handle);
  }

  private static native long open(byte[] path, byte[] symbol, int number, byte[] format, byte[] output);

  private static native byte[] take(long shard, byte[] parcel);

  private static native long progress(long shard);

  private static native void exchangeAnchors(long shard, long[] anchors);

  private static native byte[] save(long shard);

  private static native void restore(long shard, byte[] state);

  private static native void close(long shard);
}
