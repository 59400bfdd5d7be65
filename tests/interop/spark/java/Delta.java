package bergy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.io.OutputFileFactory;

/** One commit of files that Iceberg Java writes. Each call makes one file, in one partition. */
public final class Delta {
  private final Table table;
  private final FileFormat format;
  private final OutputFileFactory files;
  private final RowDelta delta;
  private PartitionSpec spec;

  public Delta(Table table) {
    this.table = table;
    format = FileFormat.fromString(table.properties().getOrDefault("write.format.default", "parquet"));
    files = OutputFileFactory.builderFor(table, 0, 0).format(format).build();
    delta = table.newRowDelta();
    spec = table.spec();
  }

  public void useSpec(int id) {
    spec = table.specs().get(id);
  }

  /** Returns the new file's path. */
  public String add(String rows) throws IOException {
    var writer = writers().build().newDataWriter(files.newOutputFile(), spec, partitionOf(rows));
    try (writer) {
      writer.write(Rows.parse(table.schema(), rows));
    }
    delta.addRows(writer.toDataFile());
    return writer.toDataFile().location();
  }

  public void deleteEqual(List<String> columns, String rows) throws IOException {
    Schema keys = table.schema().select(columns);
    int[] ids = columns.stream().mapToInt(name -> keys.findField(name).fieldId()).toArray();
    var factory = writers().equalityFieldIds(ids).equalityDeleteRowSchema(keys).build();
    var writer = factory.newEqualityDeleteWriter(files.newOutputFile(), spec, partitionOf(rows));
    try (writer) {
      writer.write(Rows.parse(keys, rows));
    }
    delta.addDeletes(writer.toDeleteFile());
  }

  /** A position in each of some data files: as vectors in one Puffin file, or as one delete file. */
  public void deletePositions(Map<String, Integer> positions, boolean vectors) throws IOException {
    if (vectors) {
      var puffin = OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build();
      var writer = new BaseDVFileWriter(puffin, path -> null);
      try (writer) {
        positions.forEach((path, position) -> writer.delete(path, position, spec, null));
      }
      writer.result().deleteFiles().forEach(delta::addDeletes);
    } else {
      var writer = writers().build().newPositionDeleteWriter(files.newOutputFile(), spec, null);
      try (writer) {
        new TreeMap<>(positions)
            .forEach((path, row) -> writer.write(PositionDelete.<Record>create().set(path, row)));
      }
      delta.addDeletes(writer.toDeleteFile());
    }
  }

  public void commit() {
    delta.commit();
  }

  private GenericFileWriterFactory.Builder writers() {
    return new GenericFileWriterFactory.Builder(table)
        .dataFileFormat(format)
        .deleteFileFormat(format);
  }

  private StructLike partitionOf(String rows) throws IOException {
    if (spec.isUnpartitioned()) {
      return null;
    }
    Record first = Rows.parse(table.schema(), rows).get(0);
    PartitionKey key = new PartitionKey(spec, table.schema());
    key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(first));
    return key;
  }
}
