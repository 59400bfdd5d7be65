#include "data/read/task_deletes.h"

#include <mutex>
#include <numeric>

#include <arrow/util/bit_util.h>

#include "data/arrow_types.h"
#include "data/file_reader.h"
#include "io/prefetch.h"

namespace bergy {
namespace {

using DeleteFile = std::shared_ptr<const DataFile>;

// Whoever comes while it is loading waits for a thread that is at work, so this cannot deadlock.
template <typename T>
class LoadedOnce {
 public:
  template <typename Load>
  const T& get(Load load) {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_.emplace(load());
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<T> value_;
};

}  // namespace

struct SharedPositions {
  DeleteFile file;
  LoadedOnce<PositionDeletes> positions;
};

// The equality delete files of one partition that compare the same fields.
struct SharedKeys {
  struct Loaded {
    KeyIndex index;
    std::vector<uint32_t> places;  // Of each file in the index.
  };

  std::vector<int32_t> ids;  // Sorted.
  std::vector<DeleteFile> files;
  std::vector<int64_t> uses;  // How many tasks each applies to.
  LoadedOnce<Loaded> loaded;
};

namespace {

// Finds what tasks share for a delete file: by pointer, which is quick, and else by its identity.
class Sharing {
 public:
  struct Entry {
    std::shared_ptr<SharedPositions> positions;
    std::shared_ptr<SharedKeys> keys;
    uint32_t file = 0;  // In `keys`.
  };

  const Entry& find(const DeleteFile& file) {
    const Entry*& known = by_pointer_[file.get()];
    if (known != nullptr) return *known;
    const auto [found, is_new] =
        by_identity_.try_emplace({file->path, file->content_offset.value_or(0), group_of(*file)});
    Entry& entry = found->second;
    if (is_new && file->content != FileContent::EqualityDeletes) {
      entry.positions = std::make_shared<SharedPositions>(file);
    } else if (is_new) {
      entry.keys = groups_[std::get<2>(found->first)];
      entry.file = static_cast<uint32_t>(entry.keys->files.size());
      entry.keys->files.push_back(file);
      entry.keys->uses.push_back(0);
    }
    return *(known = &entry);
  }

 private:
  size_t group_of(const DataFile& file) {
    if (file.content != FileContent::EqualityDeletes) return 0;
    if (file.equality_ids.empty()) {
      throw Error(ErrorKind::Corrupt, "an equality delete file names no columns",
                  {.file = file.path});
    }
    std::vector<int32_t> ids = file.equality_ids;
    std::ranges::sort(ids);
    std::vector<Value> key = {int64_t{file.spec_id}, file.partition};
    for (const int32_t id : ids) key.emplace_back(int64_t{id});
    const auto [group, is_new] = group_numbers_.try_emplace(std::move(key), groups_.size());
    if (is_new) groups_.push_back(std::make_shared<SharedKeys>(std::move(ids)));
    return group->second;
  }

  std::unordered_map<const DataFile*, const Entry*> by_pointer_;
  std::map<std::tuple<std::string_view, int64_t, size_t>, Entry> by_identity_;
  std::unordered_map<Value, size_t, decltype([](const Value& key) { return hash_of(key); })>
      group_numbers_;
  std::vector<std::shared_ptr<SharedKeys>> groups_;
};

using Ancestries = std::vector<std::vector<const Field*>>;

Ancestries ancestries_of(const Schema& schema, std::span<const int32_t> ids) {
  Ancestries ancestries;
  for (const int32_t id : ids) ancestries.push_back(schema.ancestry(id));
  return ancestries;
}

KeyColumns key_columns(const Schema& schema, const arrow::RecordBatch& batch,
                       const Ancestries& ancestries) {
  KeyColumns columns;
  for (const auto& ancestry : ancestries) columns.push_back(find_column(schema, batch, ancestry));
  return columns;
}

// The key alone inside its ancestors. All are required and have no default, so that a delete file
// that lacks one is refused rather than taken to delete nulls.
Field key_in_delete_file(std::span<const Field* const> ancestry) {
  const Field& field = *ancestry[0];
  const bool is_key = ancestry.size() == 1;
  if (is_key ? field.type.is_nested() || field.type.kind == TypeKind::Variant
             : field.type.kind != TypeKind::Struct) {
    fail(ErrorKind::Corrupt, "equality deletes cannot compare '{}', of type {}", field.name,
         to_string(field.type));
  }
  return {.id = field.id,
          .name = field.name,
          .type = is_key ? field.type : struct_type({key_in_delete_file(ancestry.subspan(1))}),
          .required = true};
}

SharedKeys::Loaded load_keys(const SharedKeys& shared, const Ancestries& keys,
                             const FileRequest& request) {
  Schema schema;
  std::vector<Type> types;
  for (const auto& ancestry : keys) {
    schema.fields.push_back(with_context({.file = shared.files[0]->path},
                                         [&] { return key_in_delete_file(ancestry); }));
    types.push_back(ancestry.back()->type);
  }
  const ReadSchemaPtr columns = make_read_schema(std::move(schema));
  const Ancestries ancestries = ancestries_of(columns->schema, shared.ids);

  std::vector<uint32_t> order(shared.files.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](uint32_t file) { return shared.uses[file]; });
  std::vector<uint32_t> places(order.size());
  std::vector<std::vector<KeyColumns>> rows(order.size());
  Lookahead lookahead(order.size() > kMaxPrefetchedDeletes ? order.size() : 0, [&](size_t place) {
    const DataFile& file = *shared.files[order[place]];
    request.table.io->prefetch(file.path, file.size_bytes);
  });
  parallel_for(request.table.runtime, order.size(), [&](size_t place) {
    lookahead.reach(place);
    places[order[place]] = static_cast<uint32_t>(place);
    auto next = read_splits({.table = request.table,
                             .file = *shared.files[order[place]],
                             .columns = columns,
                             .name_mapping = request.name_mapping});
    while (const Batch batch = next())
      rows[place].push_back(key_columns(columns->schema, *batch, ancestries));
  });
  return {KeyIndex(std::move(types), rows), std::move(places)};
}

}  // namespace

std::vector<TaskDeletes> TaskDeletes::share(std::span<const ScanTask> tasks) {
  Sharing sharing;
  std::vector<TaskDeletes> all(tasks.size());
  for (auto [task, deletes] : std::views::zip(tasks, all)) {
    // A vector holds all that earlier position files deleted.
    const bool has_vector = std::ranges::any_of(task.deletes, &DataFile::is_deletion_vector);
    for (const DeleteFile& file : task.deletes) {
      if (has_vector && file->content == FileContent::PositionDeletes &&
          !file->is_deletion_vector())
        continue;
      const Sharing::Entry& entry = sharing.find(file);
      if (entry.positions) {
        deletes.position_files_.push_back(entry.positions);
        continue;
      }
      auto use = std::ranges::find(deletes.keys_, entry.keys, &KeyUse::shared);
      if (use == deletes.keys_.end()) use = deletes.keys_.insert(use, {entry.keys});
      use->files.push_back(entry.file);
      ++entry.keys->uses[entry.file];
    }
  }
  return all;
}

std::vector<int32_t> TaskDeletes::key_ids() const {
  std::set<int32_t> ids;
  for (const KeyUse& use : keys_) ids.insert_range(use.shared->ids);
  return {ids.begin(), ids.end()};
}

void TaskDeletes::load(const FileRequest& request) {
  for (const auto& shared : std::exchange(position_files_, {})) {
    const PositionDeletes& all =
        shared->positions.get([&] { return read_position_deletes(request.table, *shared->file); });
    if (const auto own = all.find(request.file.path); own != all.end()) positions_ |= own->second;
  }
  columns_ = request.columns;
  for (KeyUse& use : keys_) {
    use.ancestries = ancestries_of(columns_->schema, use.shared->ids);
    const SharedKeys::Loaded& loaded =
        use.shared->loaded.get([&] { return load_keys(*use.shared, use.ancestries, request); });
    use.index = &loaded.index;
    use.applies.resize(loaded.places.size());
    for (const uint32_t file : use.files) use.applies[loaded.places[file]] = true;
  }
}

void TaskDeletes::clear_deleted(const arrow::RecordBatch& batch, int64_t first_row,
                                uint8_t* keep) const {
  const auto end_row = static_cast<uint64_t>(first_row + batch.num_rows());
  if (auto position = positions_.begin();
      !positions_.isEmpty() && position.move_equalorlarger(first_row)) {
    for (const auto end = positions_.end(); position != end && *position < end_row; ++position) {
      arrow::bit_util::ClearBit(keep, static_cast<int64_t>(*position) - first_row);
    }
  }
  for (const KeyUse& use : keys_) {
    use.index->clear_deleted(key_columns(columns_->schema, batch, use.ancestries), use.applies,
                             keep);
  }
}

}  // namespace bergy
