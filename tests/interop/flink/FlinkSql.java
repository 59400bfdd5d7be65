import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs the statements of standard input in a Flink of its own, on loopback only. Each ends before
 * the next begins. A query's rows are printed as "row", then their values, with tabs between.
 */
public class FlinkSql {
  public static void main(String[] arguments) throws Exception {
    var settings =
        Map.of(
            "rest.bind-address", "127.0.0.1",
            "rest.address", "127.0.0.1",
            "jobmanager.bind-host", "127.0.0.1",
            "jobmanager.rpc.address", "127.0.0.1",
            "taskmanager.bind-host", "127.0.0.1",
            "taskmanager.host", "127.0.0.1",
            "parallelism.default", "1",
            "restart-strategy.type", "none",
            "execution.checkpointing.interval", "500 ms");
    var flink = TableEnvironment.create(Configuration.fromMap(settings));
    for (String statement : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split(";")) {
      var result = flink.executeSql(statement);
      if (result.getResultKind() == ResultKind.SUCCESS) continue;
      if (!statement.strip().startsWith("SELECT")) {
        result.await();
        continue;
      }
      result
          .collect()
          .forEachRemaining(
              row -> {
                var line = new StringBuilder("row");
                for (int i = 0; i < row.getArity(); i++) line.append('\t').append(row.getField(i));
                System.out.println(line);
              });
    }
    System.exit(0);
  }
}
