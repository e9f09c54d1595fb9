package eplc.flink;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.assigners.FileSplitAssigner;
import org.apache.flink.connector.file.src.reader.SimpleStreamFormat;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;

/** The parcels in the folder that the ingress writes. */
public final class Spool {
  private static final Duration LOOK_EVERY = Duration.ofMillis(500);

  private Spool() {
  }

  /** Unless it {@code follows} the folder, it ends with the files that are there when the job starts. */
  public static FileSource<byte[]> source(Path folder, boolean follows) {
    FileSource.FileSourceBuilder<byte[]> source =
        FileSource.forRecordStreamFormat(new Format(), folder).setSplitAssigner(OldestFirst::new);
    return (follows ? source.monitorContinuously(LOOK_EVERY) : source).build();
  }

  private static final class Format extends SimpleStreamFormat<byte[]> {
    private static final long serialVersionUID = 1;

    @Override
    public Reader<byte[]> createReader(Configuration configuration, FSDataInputStream file) {
      DataInputStream in = new DataInputStream(new BufferedInputStream(file));
      return new Reader<>() {
        @Override
        public byte[] read() throws IOException {
          in.mark(1);
          if (in.read() < 0) {
            return null;
          }
          in.reset();
          int size = in.readInt();
          byte[] parcel = in.readNBytes(Math.max(size, 0));
          if (parcel.length != size) {
            throw new IOException("a file of the spool is damaged, or was not written by an ingress");
          }
          return parcel;
        }

        @Override
        public void close() throws IOException {
          in.close();
        }
      };
    }

    @Override
    public TypeInformation<byte[]> getProducedType() {
      return PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;
    }
  }

  /** A shard keeps what comes before its turn, so this only saves memory. */
  private static final class OldestFirst implements FileSplitAssigner {
    private final PriorityQueue<FileSourceSplit> waiting =
        new PriorityQueue<>(Comparator.comparing(split -> split.path().getName()));

    OldestFirst(Collection<FileSourceSplit> splits) {
      waiting.addAll(splits);
    }

    @Override
    public Optional<FileSourceSplit> getNext(String host) {
      return Optional.ofNullable(waiting.poll());
    }

    @Override
    public void addSplits(Collection<FileSourceSplit> splits) {
      waiting.addAll(splits);
    }

    @Override
    public Collection<FileSourceSplit> remainingSplits() {
      return List.copyOf(waiting);
    }
  }
}
