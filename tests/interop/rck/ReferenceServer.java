import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Scan;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.compression.gzip.GzipCompression;
import org.eclipse.jetty.compression.server.CompressionHandler;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;

/**
 * Java's reference REST server, on loopback only, over a JdbcCatalog on SQLite.
 *
 * <p>Run it as {@code java -cp "$BERGY_RCK_JARS/*" ReferenceServer.java}. Each line of standard
 * input names a warehouse folder, and is answered with the URI of a new server for it. The catalog
 * is "default" in FOLDER/catalog.db, so Bergy can open it too. All stop when the input ends.
 */
public class ReferenceServer {
  public static void main(String[] arguments) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String folder; (folder = input.readLine()) != null; ) {
      System.out.println("http://127.0.0.1:" + start(Path.of(folder)).getURI().getPort());
    }
    System.exit(0);
  }

  private static Server start(Path warehouse) throws Exception {
    var context = new ServletContextHandler(ServletContextHandler.NO_SESSIONS);
    context.addServlet(new ServletHolder(new RESTCatalogServlet(adapter(warehouse))), "/*");
    var compression = new CompressionHandler();
    compression.putCompression(new GzipCompression());
    context.insertHandler(compression);

    var server = new Server(new InetSocketAddress("127.0.0.1", 0));
    // Jetty would refuse a name with an encoded slash or percent sign before Iceberg saw it.
    server
        .getConnectors()[0]
        .getConnectionFactory(HttpConnectionFactory.class)
        .getHttpConfiguration()
        .setUriCompliance(UriCompliance.UNSAFE);
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    server.setHandler(context);
    server.start();
    return server;
  }

  private static RESTCatalogAdapter adapter(Path warehouse) throws Exception {
    Files.createDirectories(warehouse);
    var catalog = new JdbcCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize(
        "default",
        Map.of(
            "uri", "jdbc:sqlite:" + warehouse.resolve("catalog.db"),
            "warehouse", "file://" + warehouse,
            "jdbc.schema-version", "V1",
            "jdbc.strict-mode", "true",
            "jdbc.busy_timeout", "60000"));
    return new RESTCatalogAdapter(catalog) {
      // The longest way to a plan: submitted, polled, then fetched in parts.
      @Override
      protected PlanningBehavior planningBehavior() {
        return new PlanningBehavior() {
          @Override
          public int numberFileScanTasksPerPlanTask() {
            return 2;
          }

          @Override
          public boolean shouldPlanTableScanAsync(Scan<?, FileScanTask, ?> scan) {
            return true;
          }
        };
      }
    };
  }
}
