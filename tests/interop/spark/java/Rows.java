package bergy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;

/** Between Iceberg's generic records and the JSON that `bergy --format json` prints. */
public final class Rows {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HexFormat HEX = HexFormat.of();

  private Rows() {}

  public static String read(Table table, Expression filter) throws IOException {
    List<Object> rows = new ArrayList<>();
    try (var records = IcebergGenerics.read(table).where(filter).build()) {
      records.forEach(record -> rows.add(toJson(table.schema().asStruct(), record)));
    }
    return JSON.writeValueAsString(rows);
  }

  static List<Record> parse(Schema schema, String json) throws IOException {
    List<Record> records = new ArrayList<>();
    JSON.readTree(json).forEach(row -> records.add((Record) fromJson(schema.asStruct(), row)));
    return records;
  }

  private static Object fromJson(Type type, JsonNode node) {
    if (node == null || node.isNull()) {
      return null;
    }
    String text = node.asText();
    return switch (type.typeId()) {
      case BOOLEAN -> node.asBoolean();
      case INTEGER -> Integer.valueOf(text);
      case LONG -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case DATE -> LocalDate.parse(text);
      case TIME -> LocalTime.parse(text);
      case TIMESTAMP, TIMESTAMP_NANO ->
          text.contains("+") ? OffsetDateTime.parse(text) : LocalDateTime.parse(text);
      case STRING -> text;
      case UUID -> UUID.fromString(text);
      case FIXED -> HEX.parseHex(text);
      case BINARY, GEOMETRY, GEOGRAPHY -> ByteBuffer.wrap(HEX.parseHex(text));
      case STRUCT -> {
        Record record = GenericRecord.create(type.asStructType());
        for (Types.NestedField field : type.asStructType().fields()) {
          record.setField(field.name(), fromJson(field.type(), node.get(field.name())));
        }
        yield record;
      }
      case LIST -> {
        List<Object> list = new ArrayList<>();
        node.forEach(element -> list.add(fromJson(type.asListType().elementType(), element)));
        yield list;
      }
      case MAP -> {
        Map<String, Object> map = new LinkedHashMap<>();
        Type member = type.asMapType().valueType();
        node.fieldNames().forEachRemaining(key -> map.put(key, fromJson(member, node.get(key))));
        yield map;
      }
      default -> throw new IllegalArgumentException("no values of type " + type);
    };
  }

  private static Object toJson(Type type, Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.typeId()) {
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      case DATE, UUID -> value.toString();
      case TIME -> clock((LocalTime) value, 6);
      case TIMESTAMP -> timestamp(value, 6);
      case TIMESTAMP_NANO -> timestamp(value, 9);
      case FIXED, BINARY, GEOMETRY, GEOGRAPHY ->
          HEX.formatHex(
              value instanceof byte[] bytes ? bytes : ByteBuffers.toByteArray((ByteBuffer) value));
      case STRUCT -> {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (Types.NestedField field : type.asStructType().fields()) {
          fields.put(field.name(), toJson(field.type(), ((Record) value).getField(field.name())));
        }
        yield fields;
      }
      case LIST -> {
        Type element = type.asListType().elementType();
        yield ((List<?>) value).stream().map(item -> toJson(element, item)).toList();
      }
      case MAP -> {
        Map<Object, Object> map = new LinkedHashMap<>();
        Type member = type.asMapType().valueType();
        ((Map<?, ?>) value).forEach((key, item) -> map.put(key, toJson(member, item)));
        yield map;
      }
      default -> value;
    };
  }

  private static String timestamp(Object value, int digits) {
    if (value instanceof OffsetDateTime instant) {
      return timestamp(instant.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime(), digits)
          + "+00:00";
    }
    LocalDateTime local = (LocalDateTime) value;
    return local.toLocalDate() + "T" + clock(local.toLocalTime(), digits);
  }

  private static String clock(LocalTime time, int digits) {
    String fraction = time.getNano() == 0 ? "" : "." + "S".repeat(digits);
    return time.format(DateTimeFormatter.ofPattern("HH:mm:ss" + fraction));
  }
}
