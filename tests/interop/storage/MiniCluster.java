import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** HDFS on loopback, until standard input ends. Writes its web and RPC ports to the file "ports". */
public class MiniCluster {
  public static void main(String[] arguments) throws Exception {
    Configuration settings = new Configuration();
    settings.setInt("dfs.replication", 1);
    // So that a short listing already takes several requests.
    settings.setInt("dfs.ls.limit", 3);
    // Closing a file polls for its last block, at first after 400 ms.
    settings.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 10);
    settings.setInt("dfs.client.block.write.locateFollowingBlock.retries", 12);
    try (MiniDFSCluster cluster = new MiniDFSCluster.Builder(settings, new File("data").getAbsoluteFile()).build()) {
      cluster.waitActive();
      int web = cluster.getNameNode().getHttpAddress().getPort();
      Files.move(Files.writeString(Path.of("ports.new"), web + " " + cluster.getNameNodePort()), Path.of("ports"));
      System.in.readAllBytes();
    }
  }
}
