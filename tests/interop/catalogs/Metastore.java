import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's metastore on Derby, in the current folder. Its own main would bind every interface. */
public class Metastore {
  public static void main(String[] arguments) throws Exception {
    var settings = new HiveConf();
    settings.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    settings.set("hive.metastore.warehouse.dir", "file:" + System.getProperty("user.dir") + "/hive");
    settings.set("datanucleus.schema.autoCreateAll", "true");
    settings.set("hive.metastore.schema.verification", "false");
    settings.set("hive.metastore.disallow.incompatible.col.type.changes", "false");
    settings.set("datanucleus.connectionPoolingType", "HikariCP");
    settings.set("datanucleus.connectionPool.maxPoolSize", "64");
    TxnDbUtil.prepDb(settings);
    var handler = new HiveMetaStore.HMSHandler("test", settings, false);
    var socket = new TServerSocket(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
    var processor = new TSetIpAddressProcessor<>(RetryingHMSHandler.getProxy(settings, handler, false));
    System.out.println("Listening on " + arguments[0]);
    new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(processor)).serve();
  }
}
