package bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Manifests for a table partitioned by day(ts), without the data files that they list. */
public final class WideTable {
  private static final int MANIFESTS_PER_COMMIT = 10;
  private static final long ROWS_PER_FILE = 1000;
  private static final int FIRST_DAY = 20089; // 2025-01-01
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  private WideTable() {}

  /** Each manifest holds one day. The ids of the files follow each other. */
  public static void fill(Table table, int manifests, int filesPerManifest) {
    for (int first = 0; first < manifests; first += MANIFESTS_PER_COMMIT) {
      AppendFiles append = table.newFastAppend();
      IntStream.range(first, Math.min(first + MANIFESTS_PER_COMMIT, manifests))
          .parallel()
          .mapToObj(day -> writeManifest(table, day, filesPerManifest))
          .forEachOrdered(append::appendManifest);
      append.commit();
    }
  }

  /** The paths of the files that may hold a row with this id. */
  public static List<String> plan(Table table, long id) throws IOException {
    List<String> paths = new ArrayList<>();
    try (var tasks = table.newScan().filter(Expressions.equal("id", id)).planFiles()) {
      tasks.forEach(task -> paths.add(task.file().location()));
    }
    return paths;
  }

  private static ManifestFile writeManifest(Table table, int day, int files) {
    var random = new SplittableRandom(day);
    String path = table.location() + "/metadata/" + uuid(random) + "-m0.avro";
    var writer = ManifestFiles.write(2, table.spec(), table.io().newOutputFile(path), null);
    try (writer) {
      for (int i = 0; i < files; i++) {
        writer.add(dataFile(table, FIRST_DAY + day, (long) day * files + i, random));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toManifestFile();
  }

  private static DataFile dataFile(Table table, int day, long number, SplittableRandom random) {
    var partition = new PartitionData(table.spec().partitionType());
    partition.set(0, day);
    String name = "00000-" + number + "-" + uuid(random) + "-0-00001.parquet";
    Metrics metrics = metrics(table, day, number, random);
    return DataFiles.builder(table.spec())
        .withPath(table.locationProvider().newDataLocation(table.spec(), partition, name))
        .withPartition(partition)
        .withFileSizeInBytes(metrics.columnSizes().values().stream().reduce(4000L, Long::sum))
        .withMetrics(metrics)
        .withSplitOffsets(List.of(4L))
        .build();
  }

  private static Metrics metrics(Table table, int day, long number, SplittableRandom random) {
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, Long> nans = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    for (Types.NestedField column : table.schema().columns()) {
      int id = column.fieldId();
      Type type = column.type();
      sizes.put(id, random.nextLong(2000, 8000));
      values.put(id, ROWS_PER_FILE);
      nulls.put(id, id % 4 == 0 ? random.nextLong(50) : 0);
      if (type.typeId() == Type.TypeID.DOUBLE) {
        nans.put(id, 0L);
      }
      // Of any other column, the least value is in the lower half of a range, and the greatest
      // in the upper.
      long low = random.nextLong(50_000);
      long high = 50_000 + random.nextLong(50_000);
      if (column.name().equals("id")) {
        low = number * ROWS_PER_FILE;
        high = low + ROWS_PER_FILE - 1;
      } else if (column.name().equals("ts")) {
        low = day * MICROS_PER_DAY + random.nextLong(MICROS_PER_DAY / 2);
        high = low + random.nextLong(MICROS_PER_DAY / 2);
      }
      lower.put(id, bound(type, low));
      upper.put(id, bound(type, high));
    }
    return new Metrics(ROWS_PER_FILE, sizes, values, nulls, nans, lower, upper);
  }

  private static ByteBuffer bound(Type type, long number) {
    Object value =
        switch (type.typeId()) {
          case INTEGER -> (Object) (int) number;
          case LONG, TIMESTAMP -> (Object) number;
          case DOUBLE -> (Object) (number / 100.0);
          case DECIMAL -> BigDecimal.valueOf(number, 2);
          case STRING -> "value-" + (100_000 + number);
          default -> throw new IllegalArgumentException("no bounds for " + type);
        };
    return Conversions.toByteBuffer(type, value);
  }

  private static UUID uuid(SplittableRandom random) {
    return new UUID(random.nextLong(), random.nextLong());
  }
}
