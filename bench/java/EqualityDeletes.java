package bench;

import java.io.IOException;
import java.util.SplittableRandom;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.OutputFileFactory;

/** Equality deletes, which Spark cannot write. */
public final class EqualityDeletes {
  private static final int COMMITS = 10;

  private EqualityDeletes() {}

  /** Deletes one random id of each ten below `rows`. Each commit's keys span the whole table. */
  public static void deleteOneInTen(Table table, String branch, long rows) throws IOException {
    Schema keys = table.schema().select("id");
    var writers =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {keys.findField("id").fieldId()})
            .equalityDeleteRowSchema(keys)
            .build();
    var files = OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PARQUET).build();
    var random = new SplittableRandom(1);
    var key = GenericRecord.create(keys);
    for (int commit = 0; commit < COMMITS; commit++) {
      var writer = writers.newEqualityDeleteWriter(files.newOutputFile(), table.spec(), null);
      try (writer) {
        for (long ten = commit; ten < rows / 10; ten += COMMITS) {
          key.set(0, ten * 10 + random.nextInt(10));
          writer.write(key);
        }
      }
      table.newRowDelta().addDeletes(writer.toDeleteFile()).toBranch(branch).commit();
    }
  }
}
