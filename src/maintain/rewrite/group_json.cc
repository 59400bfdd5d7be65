// A `RewriteGroup` as JSON, which can be read without the table's schema.

#include "format/json_parts.h"
#include "format/portable_json.h"
#include "maintain/options.h"

namespace bergy {
namespace {

constexpr int64_t kVersion = 1;

}  // namespace

std::string to_json(const RewriteGroup& group) {
  JsonWriter out;
  out.object([&] {
    out.member("version", kVersion);
    out.member("table-uuid", group.table_uuid);
    out.member("branch", group.branch);
    out.member("snapshot-id", group.snapshot_id);
    out.member("sequence-number", group.sequence_number);
    out.member("format-version", group.format_version);
    out.member("schema-id", group.schema_id);
    out.member("spec-id", group.spec_id);
    out.member("target-file-size", group.target_file_bytes);
    write_sort_order(out.key("order"), group.order);
    out.member("z-order-ids", group.z_order_ids);
    write_portable_tasks(out, group.tasks);
    if (group.output) out.key("output").array(*group.output, write_portable_file);
  });
  return out.finish();
}

RewriteGroup parse_rewrite_group(std::string_view text) {
  return read_json(text, [](const Json& json) {
    if (json["version"].int64() != kVersion) {
      fail(ErrorKind::Unsupported, "the group was written by another version of Bergy");
    }
    return RewriteGroup{.table_uuid = json["table-uuid"].text(),
                        .branch = json["branch"].text(),
                        .snapshot_id = json["snapshot-id"].int64(),
                        .sequence_number = json.optional("sequence-number", &Json::int64),
                        .format_version = json["format-version"].int32(),
                        .schema_id = json["schema-id"].int32(),
                        .spec_id = json["spec-id"].int32(),
                        .target_file_bytes = json["target-file-size"].int64(),
                        .order = read_sort_order(json["order"]),
                        .z_order_ids = json["z-order-ids"].map(&Json::int32),
                        .tasks = read_portable_tasks(json),
                        .output = json.optional("output", [](const Json& files) {
                          return files.map(read_portable_file);
                        })};
  });
}

}  // namespace bergy
