#include "plan/delete_index.h"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "expr/file_bounds.h"
#include "format/metadata_columns.h"
#include "plan/range_index.h"

namespace bergy {
namespace {

// The range of a delete that must be tried on every data file in its scope.
constexpr int32_t kNoColumn = -1;

// What one file holds in a column that equality deletes compare.
struct KeyColumn {
  int32_t field_id = 0;
  Bounds bounds;

  ValueRange range() const { return {.lower = bounds.lower, .upper = bounds.upper}; }

  bool may_share_value_with(const KeyColumn& other) const {
    return (bounds.may_have_null && other.bounds.may_have_null) ||
           (bounds.may_have_nan && other.bounds.may_have_nan) ||
           (bounds.may_have_value && other.bounds.may_have_value &&
            range().overlaps(other.range()));
  }

  // Whether only files whose range overlaps this one can share a value with it.
  bool is_decided_by_range() const {
    return !bounds.may_have_null && !bounds.may_have_nan && bounds.lower.index() != 0;
  }
};

KeyColumn key_column(const DataFile& file, int32_t field_id, const Type& type) {
  KeyColumn column{.field_id = field_id};
  if (type.kind == TypeKind::Unknown || type.is_nested()) return column;
  Bounds& bounds = column.bounds;
  bounds = file_bounds(type, file, field_id);
  // Writers disagree on the order of UUIDs, and on the bounds of NaN and of the two zeros.
  const bool inverted = bounds.upper.index() != 0 && compare(bounds.lower, bounds.upper) > 0;
  if (inverted || type.is_floating() || type.kind == TypeKind::Uuid)
    bounds.lower = bounds.upper = {};
  return column;
}

struct Delete {
  std::shared_ptr<const DataFile> file;
  // The newest data that it applies to. An equality delete spares the rows of its own commit.
  int64_t last_sequence_number = 0;
  std::vector<KeyColumn> keys;
};

// The deletes of one partition, or the global ones, by the column whose range narrows them.
using Scope = std::map<int32_t, RangeIndex>;

}  // namespace

struct DeleteIndex::State {
  void add(const TableMetadata& table, ManifestEntry&& entry) {
    const size_t id = deletes.size();
    Delete& added = deletes.emplace_back(std::make_shared<const DataFile>(std::move(entry.file)),
                                         entry.sequence_number.value_or(0));
    const DataFile& file = *added.file;
    if (file.content == FileContent::EqualityDeletes) {
      --added.last_sequence_number;
      add_equality(table, added, id);
    } else if (file.referenced_data_file) {
      by_path[*file.referenced_data_file].push_back(id);
    } else {
      partitions[file.spec_id][file.partition][reserved::kDeleteFilePath].add(
          path_range(file), added.last_sequence_number, id);
    }
  }

  void add_equality(const TableMetadata& table, Delete& added, size_t id) {
    const DataFile& file = *added.file;
    for (const int32_t field_id : file.equality_ids) {
      const auto [known, is_new] = key_types.try_emplace(field_id);
      if (const Field* field = is_new ? table.find_field(field_id) : nullptr)
        known->second = field->type;
      added.keys.push_back(key_column(file, field_id, known->second));
    }
    Scope& scope = table.spec(file.spec_id).is_partitioned()
                       ? partitions[file.spec_id][file.partition]
                       : global;
    const auto key = std::ranges::find_if(added.keys, &KeyColumn::is_decided_by_range);
    if (key == added.keys.end()) {
      scope[kNoColumn].add({}, added.last_sequence_number, id);
    } else {
      scope[key->field_id].add(key->range(), added.last_sequence_number, id);
    }
  }

  ValueRange path_range(const DataFile& file) {
    const ColumnMetrics* paths = file.find_metrics(reserved::kDeleteFilePath);
    if (!paths || !paths->lower_bound || !paths->upper_bound ||
        paths->lower_bound > paths->upper_bound) {
      return {};
    }
    // Some writers shorten the upper bound without rounding it up, so it is taken as a prefix.
    const std::string& upper = widened_paths.emplace_back(*paths->upper_bound + '\xff');
    return {.lower = std::string_view(*paths->lower_bound), .upper = std::string_view(upper)};
  }

  const Scope* partition_of(const DataFile& file) const {
    const auto spec = partitions.find(file.spec_id);
    if (spec == partitions.end()) return nullptr;
    const auto found = spec->second.find(file.partition);
    return found == spec->second.end() ? nullptr : &found->second;
  }

  std::vector<size_t> candidates(const DataFile& file, int64_t sequence_number,
                                 std::span<const KeyColumn> keys) const {
    std::vector<size_t> ids;
    for (const Scope* scope : {&global, partition_of(file)}) {
      if (scope == nullptr) continue;
      for (const auto& [column, index] : *scope) {
        ValueRange range;
        if (column == reserved::kDeleteFilePath) {
          range.lower = range.upper = std::string_view(file.path);
        } else if (column != kNoColumn) {
          range = find_key(keys, column).range();
        }
        index.find(range, sequence_number, ids);
      }
    }
    if (const auto named = by_path.find(file.path); named != by_path.end()) {
      for (const size_t id : named->second) {
        const Delete& found = deletes[id];
        if (found.last_sequence_number >= sequence_number && found.file->spec_id == file.spec_id &&
            found.file->partition == file.partition) {
          ids.push_back(id);
        }
      }
    }
    return ids;
  }

  static const KeyColumn& find_key(std::span<const KeyColumn> keys, int32_t field_id) {
    return *std::ranges::lower_bound(keys, field_id, {}, &KeyColumn::field_id);
  }

  std::vector<Delete> deletes;
  Scope global;
  std::map<int32_t, std::map<Partition, Scope>> partitions;  // By spec id.
  std::unordered_map<std::string_view, std::vector<size_t>> by_path;
  std::deque<std::string> widened_paths;
  std::map<int32_t, Type> key_types;
  std::vector<int32_t> key_ids;
};

DeleteIndex::DeleteIndex(const TableMetadata& table, std::vector<ManifestEntry> deletes) {
  auto state = std::make_shared<State>();
  state->deletes.reserve(deletes.size());
  for (ManifestEntry& entry : deletes) state->add(table, std::move(entry));
  for (auto& [column, index] : state->global) index.seal();
  for (auto& [spec_id, scopes] : state->partitions) {
    for (auto& [partition, scope] : scopes) {
      for (auto& [column, index] : scope) index.seal();
    }
  }
  for (const auto& [field_id, type] : state->key_types) state->key_ids.push_back(field_id);
  state_ = std::move(state);
}

bool DeleteIndex::empty() const { return state_->deletes.empty(); }

const std::vector<int32_t>& DeleteIndex::equality_field_ids() const { return state_->key_ids; }

std::vector<std::shared_ptr<const DataFile>> DeleteIndex::deletes_for(
    const DataFile& file, int64_t sequence_number) const {
  if (empty()) return {};
  std::vector<KeyColumn> keys;
  for (const auto& [field_id, type] : state_->key_types)
    keys.push_back(key_column(file, field_id, type));
  std::vector<size_t> ids = state_->candidates(file, sequence_number, keys);
  std::ranges::sort(ids);

  const bool has_vector = std::ranges::any_of(
      ids, [&](size_t id) { return state_->deletes[id].file->is_deletion_vector(); });
  const auto may_match = [&](const KeyColumn& key) {
    return key.may_share_value_with(State::find_key(keys, key.field_id));
  };
  std::vector<std::shared_ptr<const DataFile>> found;
  for (const size_t id : ids) {
    const Delete& candidate = state_->deletes[id];
    if (candidate.file->content == FileContent::EqualityDeletes
            ? std::ranges::all_of(candidate.keys, may_match)
            : !has_vector || candidate.file->is_deletion_vector()) {
      found.push_back(candidate.file);
    }
  }
  return found;
}

}  // namespace bergy
