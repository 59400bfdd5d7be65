package bench;

import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Spares the peer what Hadoop adds to each local file and an object store would not: a checksum
 * file, and a run of `chmod`.
 */
public final class PlainFileSystem extends LocalFileSystem {
  public PlainFileSystem() {
    super(
        new RawLocalFileSystem() {
          @Override
          public void setPermission(Path path, FsPermission permission) {}
        });
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }
}
