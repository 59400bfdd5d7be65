#pragma once

#include <span>
#include <string>
#include <vector>

#include "catalog/catalog_backend.h"
#include "format/json_writer.h"

// The JSON that the client sends.
namespace bergy::rest {

template <typename WriteMembers>
std::string body_of(WriteMembers write_members) {
  JsonWriter out;
  out.object([&] { write_members(out); });
  return out.finish();
}

std::string rename_body(const Identifier& from, const Identifier& to);
std::string register_body(const Identifier& name, const std::string& metadata_location);

std::string create_table_body(const Identifier& name, const TableMetadata& draft, bool staged);
std::string commit_body(const TableCommit& commit);
std::string transaction_body(std::span<const TableCommit> commits);

std::string create_view_body(const Identifier& name, const ViewMetadata& view);
// What turns `base` into `next`, which `definition` made of it.
std::string replace_view_body(const Identifier& name, const ViewMetadata& base,
                              const ViewMetadata& next, const ViewDefinition& definition);

}  // namespace bergy::rest
