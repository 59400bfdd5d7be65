#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog_backend.h"
#include "format/manifest_file.h"
#include "manifest/table_context.h"

namespace bergy {

inline constexpr std::string_view kRebaseAppendsProperty = "bergy.rebase-appends";

// For a server: moves an append that lost a race onto the head of its branch, if it can prove that
// the append only adds files, and that its writer or the table allows the move.
class AppendRebase {
 public:
  struct Rebased {
    TableCommit commit;
    // Newly written: the caller's to remove unless the commit is made.
    std::string manifest_list;
  };

  // `commit` must outlive it.
  explicit AppendRebase(const TableCommit& commit);

  // Does the reading that `onto` would, so that it need not be done while others wait.
  void prepare(const TableContext& table);

  // Nothing when the append may not be moved there, or need not be.
  std::optional<Rebased> onto(const TableContext& table);

 private:
  bool is_allowed(const TableMetadata& table) const;
  bool fits(const TableMetadata& table) const;
  bool is_pure(const TableContext& table);

  const TableCommit& commit_;
  // Null unless the commit has the shape of a lone append.
  SnapshotPtr snapshot_;
  const update::SetRef* branch_ = nullptr;
  std::optional<bool> is_pure_;
  // Without the numbers that a list gives them.
  std::vector<ManifestFile> added_;
};

}  // namespace bergy
