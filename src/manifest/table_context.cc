#include "manifest/table_context.h"

#include "io/location.h"

namespace bergy {

std::string metadata_file_location(const TableMetadata& table, std::string_view file_name) {
  std::string folder = text_property(table.properties, "write.metadata.path");
  if (folder.empty()) folder = join_location(table.location, "metadata");
  return join_location(folder, file_name);
}

}  // namespace bergy
