package bergy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.iceberg.Table;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.shaded.org.apache.datasketches.memory.Memory;
import org.apache.iceberg.shaded.org.apache.datasketches.theta.CompactSketch;
import org.apache.iceberg.util.ByteBuffers;

/** A table's theta sketches, as the DataSketches library reads them. */
public final class Sketches {
  private Sketches() {}

  /** JSON: the estimate and the hashes for each field id. */
  public static String read(Table table) throws IOException {
    Map<Integer, Object> sketches = new TreeMap<>();
    var file = table.io().newInputFile(table.statisticsFiles().get(0).path());
    try (var reader = Puffin.read(file).build()) {
      for (var blob : reader.readAll(reader.fileMetadata().blobs())) {
        var sketch = CompactSketch.wrap(Memory.wrap(ByteBuffers.toByteArray(blob.second())));
        var hashes = new TreeSet<Long>();
        for (var hash = sketch.iterator(); hash.next(); ) {
          hashes.add(hash.get());
        }
        int id = blob.first().inputFields().get(0);
        sketches.put(id, Map.of("estimate", sketch.getEstimate(), "hashes", hashes));
      }
    }
    return new ObjectMapper().writeValueAsString(sketches);
  }
}
