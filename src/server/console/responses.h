#pragma once

#include <optional>
#include <string_view>

#include "format/data_file.h"
#include "format/json_writer.h"
#include "format/table_metadata.h"
#include "server/console/requests.h"
#include "server/displayable.h"
#include "server/routes/messages.h"

// What several of the console's routes write to a response. Each writes members of an open object.
namespace bergy::server::console {

template <typename T>
void write_nullable(JsonWriter& out, std::string_view name, const std::optional<T>& value) {
  value ? out.member(name, *value) : out.key(name).raw("null");
}
void write_text_or_null(JsonWriter& out, std::string_view name, std::string_view text);
// As text, since JavaScript would round it.
void write_id(JsonWriter& out, std::string_view name, std::optional<int64_t> id);
std::optional<int64_t> id_of(const SnapshotPtr& snapshot);

// An array with an object for each item, whose members `write` gives.
template <typename Items, typename Write>
void write_objects(JsonWriter& out, std::string_view name, const Items& items, const Write& write) {
  out.key(name).array(items,
                      [&](JsonWriter&, const auto& item) { out.object([&] { write(item); }); });
}

template <typename Items, typename Write>
void write_page(JsonWriter& out, const Window& window, int64_t total, const Items& page,
                const Write& write) {
  write_objects(out, "items", page, write);
  out.member("offset", window.offset);
  out.member("total", total);
}

// The same, from the whole list.
template <typename Item, typename Write>
void write_page(JsonWriter& out, const Window& window, const std::vector<Item>& all,
                const Write& write) {
  write_page(out, window, std::ssize(all), window.of(all), write);
}

// With the values that look like secrets masked.
void write_properties(JsonWriter& out, std::string_view name, Properties properties);
void write_seen(JsonWriter& out, const TableMetadata& table);
void write_snapshot(JsonWriter& out, const Snapshot& snapshot);
// As one member, which may be null.
void write_snapshot(JsonWriter& out, std::string_view name, const SnapshotPtr& snapshot);
void write_file(JsonWriter& out, const TableMetadata& table, const DataFile& file);

}  // namespace bergy::server::console
