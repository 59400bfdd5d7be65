package bench;

import java.io.File;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Files;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;

/** Tables with many snapshots, without Hadoop, a catalog or any syncing in Java's way. */
public final class History {
  private History() {}

  private static final class PlainIO implements FileIO {
    @Override
    public InputFile newInputFile(String path) {
      return Files.localInput(path);
    }

    @Override
    public OutputFile newOutputFile(String path) {
      return Files.localOutput(path);
    }

    @Override
    public void deleteFile(String path) {
      new File(path).delete();
    }
  }

  /** Writes each metadata file, and never reads one back. */
  private static final class InMemoryPointer implements TableOperations {
    private TableMetadata current;

    InMemoryPointer(TableMetadata first) {
      current = first;
    }

    @Override
    public TableMetadata current() {
      return current;
    }

    @Override
    public TableMetadata refresh() {
      return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
      String path = metadataFileLocation(UUID.randomUUID() + ".metadata.json");
      TableMetadataParser.write(next, io().newOutputFile(path));
      current = TableMetadata.buildFrom(next).discardChanges().withMetadataLocation(path).build();
    }

    @Override
    public FileIO io() {
      return new PlainIO();
    }

    @Override
    public String metadataFileLocation(String name) {
      return current.location() + "/metadata/" + name;
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor(current.location(), current.properties());
    }
  }

  /** Makes a table like {@code model} in a folder, and returns how many snapshots it ends with. */
  public static int append(Table model, String folder, int commits, boolean fast) {
    var spec = PartitionSpec.unpartitioned();
    var pointer =
        new InMemoryPointer(TableMetadata.newTableMetadata(model.schema(), spec, folder, Map.of()));
    Table table = new BaseTable(pointer, "appended", report -> {});
    for (int i = 0; i < commits; i++) {
      AppendFiles append = fast ? table.newFastAppend() : table.newAppend();
      append
          .appendFile(
              DataFiles.builder(spec)
                  .withPath(folder + "/data/" + UUID.randomUUID() + ".parquet")
                  .withRecordCount(1)
                  .withFileSizeInBytes(1000)
                  .build())
          .commit();
    }
    return pointer.current().snapshots().size();
  }

  /** Returns how many snapshots the metadata file has. */
  public static int open(String path) {
    return TableMetadataParser.read(new PlainIO(), path).snapshots().size();
  }

  /** The same in a process of its own, for its memory. */
  public static void main(String[] arguments) {
    System.out.println("{\"found\":" + open(arguments[0]) + "}");
  }
}
