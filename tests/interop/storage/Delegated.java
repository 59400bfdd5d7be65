import java.util.HashMap;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * Uses the storage that a REST catalog gives Java for db.t, and prints what it saw. The arguments
 * are a file of another table, then the catalog's properties as KEY=VALUE.
 */
public class Delegated {
  public static void main(String[] arguments) throws Exception {
    var properties = new HashMap<String, String>();
    for (String argument : List.of(arguments).subList(1, arguments.length)) {
      properties.put(argument.split("=", 2)[0], argument.split("=", 2)[1]);
    }
    var catalog = new RESTCatalog();
    catalog.initialize("lake", properties);
    var table = catalog.loadTable(TableIdentifier.of("db", "t"));
    var io = table.io();
    table.newScan().planFiles().forEach(task -> System.out.println(task.file().recordCount()));

    String file = table.location() + "/java/a b=c";
    try (var output = io.newOutputFile(file).create()) {
      // Enough for an upload in parts.
      output.write(new byte[13 << 20]);
    }
    var folders = (SupportsPrefixOperations) io;
    folders.listPrefix(table.location() + "/java/").forEach(f -> System.out.println(f.size()));
    ((SupportsBulkOperations) io).deleteFiles(List.of(file));
    System.out.println(io.newInputFile(file).exists());
    try (var input = io.newInputFile(arguments[0]).newStream()) {
      System.out.println(input.read());
    } catch (RuntimeException refusal) {
      System.out.println("refused");
    }
    System.exit(0);
  }
}
