import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.StringJoiner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.SimpleStreamFormat;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

/** Runs one query of Flink SQL: SqlJob QUERY EVENTS RESULTS. Its rows are binary, so it has nothing to parse. */
public final class SqlJob {
  private static final int ROW_BYTES = 16;

  private SqlJob() {
  }

  public static void main(String[] arguments) throws Exception {
    StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
    environment.enableCheckpointing(10_000).getConfig().enableObjectReuse();
    DataStream<RowData> events = environment.fromSource(
        FileSource.forRecordStreamFormat(new Rows(), new Path(arguments[1])).build(),
        WatermarkStrategy.<RowData>forMonotonousTimestamps().withTimestampAssigner((row, none) -> row.getLong(0)), "S");
    StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
    tables.getConfig().set("table.local-time-zone", "UTC");
    tables.createTemporaryView("S", events, Schema.newBuilder().columnByMetadata("rowtime", "TIMESTAMP_LTZ(3)")
        .watermark("rowtime", "SOURCE_WATERMARK()").build());
    tables.toDataStream(tables.sqlQuery(arguments[0])).map(SqlJob::line)
        .sinkTo(FileSink.forRowFormat(new Path(arguments[2]), new SimpleStringEncoder<String>())
            .withBucketAssigner(new BasePathBucketAssigner<>()).build());
    environment.execute();
  }

  private static String line(Row row) {
    StringJoiner line = new StringJoiner(",", "[", "]");
    for (int n = 0; n < row.getArity(); n++) {
      line.add(String.valueOf(row.getField(n)));
    }
    return line.toString();
  }

  /** Each is ts (8 bytes), k (4) and v (4), little-endian. */
  private static final class Rows extends SimpleStreamFormat<RowData> {
    private static final long serialVersionUID = 1;

    @Override
    public Reader<RowData> createReader(Configuration configuration, FSDataInputStream file) {
      ByteBuffer block = ByteBuffer.allocate(4096 * ROW_BYTES).order(ByteOrder.LITTLE_ENDIAN).limit(0);
      return new Reader<>() {
        @Override
        public RowData read() throws IOException {
          if (!block.hasRemaining()) {
            block.clear().limit(file.readNBytes(block.array(), 0, block.capacity()));
          }
          return block.hasRemaining() ? GenericRowData.of(block.getLong(), block.getInt(), block.getInt()) : null;
        }

        @Override
        public void close() throws IOException {
          file.close();
        }
      };
    }

    @Override
    public TypeInformation<RowData> getProducedType() {
      LogicalType[] types = {new BigIntType(), new IntType(), new IntType()};
      return InternalTypeInfo.of(RowType.of(types, new String[] {"ts", "k", "v"}));
    }
  }
}
