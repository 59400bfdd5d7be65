// A snapshot's manifests and files, and what a filter makes of them.

#include <algorithm>
#include <ranges>

#include "format/partition_text.h"
#include "plan/bounds_cache.h"
#include "plan/commit_files.h"
#include "plan/explanation.h"
#include "plan/scan_plan.h"
#include "server/console/handlers.h"
#include "server/console/responses.h"

namespace bergy::server::console {
namespace {

std::string_view origin_of(const Snapshot& snapshot, const ManifestFile& manifest) {
  return was_written_by(snapshot, manifest) ? "written" : "reused";
}

std::string_view origin_of(const Snapshot& snapshot, const ManifestEntry& entry) {
  if (entry.status == EntryStatus::Deleted) return "removed";
  return was_changed_by(snapshot, entry) ? "written" : "reused";
}

std::string_view chosen_kind(const Call& call, const Question& question) {
  const std::string_view only = chosen_only(call, {"written", "reused", "read", "skipped"});
  if ((only == "read" || only == "skipped") && !question.filter) {
    fail(ErrorKind::InvalidArgument, "only={} needs a filter", only);
  }
  return only;
}

bool is_of_kind(std::string_view only, std::string_view origin, bool is_read) {
  return only.empty() || only == origin || only == (is_read ? "read" : "skipped");
}

void write_verdict(JsonWriter& out, const std::optional<Verdict>& verdict) {
  out.key("verdict");
  if (!verdict) return out.raw("null");
  out.object([&] {
    out.member("isRead", verdict->is_read());
    out.member("cause", to_string(verdict->cause));
    out.member("reason", displayable(verdict->reason));
  });
}

void write_ranges(JsonWriter& out, const TableMetadata& table, const ManifestFile& manifest) {
  const std::vector<PartitionField>& fields = table.spec(manifest.spec_id).fields;
  const std::vector<Bounds> ranges = partition_ranges(table, manifest);
  write_objects(out, "partitions", std::views::zip(fields, ranges), [&](const auto& pair) {
    const auto& [field, range] = pair;
    const auto text_of = [&](const ValueView& bound) -> std::optional<std::string> {
      if (std::holds_alternative<std::monostate>(bound)) return std::nullopt;
      return displayable(describe_partition_value(table, field, bound));
    };
    out.member("name", field.name);
    write_nullable(out, "lower", text_of(range.lower));
    write_nullable(out, "upper", text_of(range.upper));
    out.member("hasNull", range.may_have_null);
  });
}

// Shares the bounds that it decodes with the planner, which the same page asks next.
int64_t count_matching_files(const TableContext& table, const ManifestFile& manifest,
                             const Filter& filter) {
  BoundsCache& cache = BoundsCache::of_process();
  std::vector<ColumnBounds> columns = BoundsCache::columns_of(filter);
  if (!columns.empty() && cache.count_if_none_match(table, manifest, filter, columns)) return 0;
  int64_t count = 0;
  read_manifest(table, manifest, {.filter = filter, .metrics_for = std::vector<int32_t>()}, columns,
                [&](ManifestEntry&&) { ++count; });
  cache.remember(table, manifest, std::move(columns));
  return count;
}

// For a question that has a snapshot.
class Tree {
 public:
  explicit Tree(const Question& question)
      : question_(question),
        snapshot_(*question.snapshot),
        explanation_(question.table, snapshot_, *question.schema,
                     question.filter.value_or(Filter())) {}

  // Places in the list: those that the commit wrote, and then the newest.
  std::vector<size_t> manifests_of_kind(std::string_view only) const {
    const std::vector<ManifestFile>& all = explanation_.manifests();
    std::vector<size_t> places;
    for (size_t i = 0; i < all.size(); ++i) {
      if (is_of_kind(only, origin_of(snapshot_, all[i]), explanation_.is_read(i)))
        places.push_back(i);
    }
    std::ranges::stable_sort(places, std::greater(), [&](size_t i) {
      return std::pair(was_written_by(snapshot_, all[i]), all[i].sequence_number);
    });
    return places;
  }

  // A filter on other columns than the partitions' reads every manifest, maybe for one file. For a
  // question that has a filter.
  void put_first_those_with_data_to_read(std::vector<size_t>& places) const {
    const std::vector<ManifestFile>& all = explanation_.manifests();
    std::vector<int64_t> files_read(all.size());
    parallel_for(question_.table.runtime, places.size(), [&](size_t i) {
      const ManifestFile& manifest = all[places[i]];
      if (manifest.content != ManifestContent::Data) return;
      files_read[places[i]] = count_matching_files(question_.table, manifest, *question_.filter);
    });
    std::ranges::stable_partition(places, [&](size_t place) { return files_read[place] > 0; });
  }

  std::optional<int64_t> count_files_read(size_t place) const {
    return question_.filter.transform(
        [&](const Filter&) { return explanation_.count_files_read(place); });
  }

  void write_manifest(JsonWriter& out, size_t place, std::optional<int64_t> files_read) const {
    const ManifestFile& manifest = explanation_.manifests()[place];
    out.member("index", static_cast<int64_t>(place));
    out.member("path", displayable(manifest.path));
    out.member("content", manifest.content == ManifestContent::Data ? "data" : "deletes");
    out.member("bytes", manifest.length);
    out.member("specId", manifest.spec_id);
    out.member("origin", origin_of(snapshot_, manifest));
    write_id(out, "addedSnapshotId", manifest.added_snapshot_id);
    write_nullable(out, "addedFiles", manifest.added_files);
    write_nullable(out, "existingFiles", manifest.existing_files);
    write_nullable(out, "deletedFiles", manifest.deleted_files);
    write_nullable(out, "records", manifest.added_rows.transform([&](int64_t added) {
      return added + manifest.existing_rows.value_or(0);
    }));
    write_ranges(out, *question_.table.metadata, manifest);
    write_verdict(out, question_.filter.transform(
                           [&](const Filter&) { return explanation_.verdict_on(place); }));
    write_nullable(out, "filesRead", files_read);
  }

  void write_files(JsonWriter& out, size_t place, std::string_view only,
                   const Window& window) const {
    std::vector<std::pair<ManifestEntry, std::optional<Verdict>>> page;
    int64_t total = 0;
    explanation_.for_each_entry(place, [&](const ManifestEntry& entry, bool is_read) {
      if (!is_of_kind(only, origin_of(snapshot_, entry), is_read) || !window.holds(total++)) return;
      page.emplace_back(entry, std::nullopt);
      if (question_.filter) page.back().second = explanation_.verdict_on(entry, is_read);
    });
    write_page(out, window, total, page, [&](const auto& item) {
      const auto& [entry, verdict] = item;
      write_file(out, *question_.table.metadata, entry.file);
      out.member("origin", origin_of(snapshot_, entry));
      write_id(out, "snapshotId", entry.snapshot_id);
      write_verdict(out, verdict);
    });
  }

  int64_t size() const { return std::ssize(explanation_.manifests()); }

 private:
  const Question& question_;
  const Snapshot& snapshot_;
  Explanation explanation_;
};

}  // namespace

Response show_tree(Console& /*console*/, const Call& call) {
  const Window window = window_of(call);
  const Question question = question_of(call);
  const std::string_view only = chosen_kind(call, question);
  const TableMetadata& table = *question.table.metadata;
  std::optional<Tree> tree;
  if (question.snapshot) tree.emplace(question);
  const auto of_kind = [&](std::string_view kind) {
    return tree ? tree->manifests_of_kind(kind) : std::vector<size_t>();
  };
  std::vector<size_t> places = of_kind(only);
  if (tree && only == "read") tree->put_first_those_with_data_to_read(places);
  const std::span<const size_t> page = window.of(places);
  std::vector<std::optional<int64_t>> files_read(page.size());
  parallel_for(question.table.runtime, page.size(),
               [&](size_t i) { files_read[i] = tree->count_files_read(page[i]); });

  return object_response([&](JsonWriter& out) {
    out.key("metadataFile").object([&] {
      out.member("location", question.metadata_location);
      out.member("snapshotCount", std::ssize(table.snapshots));
      out.member("previousFiles", std::ssize(table.metadata_log));
    });
    write_snapshot(out, "snapshot", question.snapshot);
    write_text_or_null(out, "manifestList", tree ? question.snapshot->manifest_list : "");
    out.key("counts").object([&] {
      for (const char* kind : {"written", "reused"}) out.member(kind, std::ssize(of_kind(kind)));
      for (const char* kind : {"read", "skipped"}) {
        question.filter ? out.member(kind, std::ssize(of_kind(kind))) : out.key(kind).raw("null");
      }
    });
    out.key("manifests").object([&] {
      write_page(out, window, std::ssize(places), std::views::iota(size_t{0}, page.size()),
                 [&](size_t i) { tree->write_manifest(out, page[i], files_read[i]); });
    });
  });
}

Response show_manifest(Console& /*console*/, const Call& call) {
  const Window window = window_of(call);
  const Question question = question_of(call);
  const std::string_view only = chosen_kind(call, question);
  if (!question.snapshot)
    fail(ErrorKind::NotFound, "the table has no snapshot, and so no manifest");
  const Tree tree(question);
  const int64_t place = parse_integer(call.parameter).value_or(-1);
  if (place < 0 || place >= tree.size()) {
    fail(ErrorKind::NotFound, "the snapshot has {} manifests, and none at place '{}'", tree.size(),
         call.parameter);
  }
  return object_response([&](JsonWriter& out) {
    out.key("manifest").object([&] {
      tree.write_manifest(out, place, tree.count_files_read(place));
    });
    out.key("files").object([&] { tree.write_files(out, place, only, window); });
  });
}

Response show_plan(Console& /*console*/, const Call& call) {
  const Question question = question_of(call);
  const PlanRequest request{question.snapshot, question.filter.value_or(Filter()),
                            std::vector<int32_t>()};
  const PlanSummary plan = plan_scan(question.table, request, [](ScanTask&&) {});
  return object_response([&](JsonWriter& out) {
    out.member("manifestsRead", plan.manifests_read);
    out.member("manifestsSkipped", plan.manifests_skipped);
    out.member("filesRead", plan.files);
    out.member("filesSkipped", plan.files_skipped);
    out.member("deleteFiles", plan.delete_files);
    out.member("records", plan.records);
    out.member("bytes", plan.bytes);
  });
}

}  // namespace bergy::server::console
