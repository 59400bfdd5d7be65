#include "plan/explanation.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "expr/file_bounds.h"
#include "format/partition_text.h"
#include "format/value_codec.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"
#include "plan/pruning.h"

namespace bergy {
namespace {

using Cause = Verdict::Cause;
using Show = std::function<std::string(const ValueView&)>;

// The part of `bounds` that bears on `op`, to follow a column's name.
std::string describe(const Bounds& bounds, Op op, const Show& show) {
  if (!bounds.may_have_value) {
    if (!bounds.may_have_nan) return "is always null";
    return bounds.may_have_null ? "is always null or NaN" : "is always NaN";
  }
  if (op == Op::IsNull) return "has no nulls";
  if (op == Op::IsNan) return "has no NaN";
  const bool has_lower = bounds.lower.index() != 0;
  const bool has_upper = bounds.upper.index() != 0;
  if (!has_lower) return has_upper ? "is at most " + show(bounds.upper) : "has no known bounds";
  if (!has_upper) return "is at least " + show(bounds.lower);
  if (bounds.lower == bounds.upper) return "is " + show(bounds.lower);
  return format_text("runs from {} to {}", show(bounds.lower), show(bounds.upper));
}

// Deletion vectors share their file.
std::pair<std::string, std::optional<int64_t>> identity_of(const DataFile& file) {
  return {file.path, file.content_offset};
}

Verdict verdict_on_read(const DataFile& file, const MatchProof& proof) {
  if (file.content != FileContent::Data) {
    return {Cause::MayMatch, "it may delete matching rows, and is opened with the files it is for"};
  }
  if (proof.holds_for(file)) return {Cause::AllMatch, "every row matches"};
  return {Cause::MayMatch, "neither its partition nor its column bounds rule out a match"};
}

}  // namespace

std::string_view to_string(Cause cause) {
  constexpr std::array<std::string_view, 5> kNames = {"no-live-files", "partition", "metrics",
                                                      "may-match", "all-match"};
  return kNames.at(static_cast<size_t>(cause));
}

std::vector<Bounds> partition_ranges(const TableMetadata& table, const ManifestFile& manifest) {
  const Type type = table.partition_type(table.spec(manifest.spec_id));
  std::vector<Bounds> ranges(type.fields.size());
  if (!manifest.partitions || manifest.partitions->size() != ranges.size()) return ranges;
  for (size_t i = 0; i < ranges.size(); ++i) {
    ranges[i] = bounds_from(type.fields[i].type, (*manifest.partitions)[i]);
  }
  return ranges;
}

Explanation::Explanation(TableContext table, const Snapshot& snapshot, Schema schema, Filter filter)
    : table_(std::move(table)),
      schema_(std::move(schema)),
      filter_(std::move(filter)),
      manifests_(read_manifest_list(table_, snapshot)),
      is_read_(manifests_to_read(*table_.metadata, manifests_, filter_)) {}

// One side of an AND is reason enough; an OR needs all of its sides.
std::string Explanation::why_not(const Filter& filter, const Passes& passes,
                                 const Facts& facts) const {
  if (const auto* test = std::get_if<Filter::Test>(&filter.node)) {
    return format_text("{}, which rules out {}", facts(*test), to_string(filter, schema_));
  }
  if (const auto* all = std::get_if<Filter::And>(&filter.node)) {
    const auto culprit = std::ranges::find_if_not(all->operands, passes);
    if (culprit != all->operands.end()) return why_not(*culprit, passes, facts);
  }
  if (const auto* any = std::get_if<Filter::Or>(&filter.node)) {
    std::vector<std::string> reasons;
    for (const Filter& operand : any->operands) reasons.push_back(why_not(operand, passes, facts));
    return join(reasons, "; ");
  }
  return "no row can match the filter";
}

Explanation::Facts Explanation::partition_facts(const PartitionSpec& spec,
                                                std::function<Bounds(size_t)> bounds_at) const {
  return [this, &spec, bounds_at = std::move(bounds_at)](const Filter::Test& test) {
    std::vector<std::string> facts;
    for (size_t i = 0; i < spec.fields.size(); ++i) {
      const PartitionField& field = spec.fields[i];
      if (field.source_id != test.field_id || field.transform.kind == TransformKind::Void) continue;
      const auto show = [&](const ValueView& value) {
        return describe_partition_value(*table_.metadata, field, value);
      };
      facts.push_back(field.name + ' ' + describe(bounds_at(i), test.op, show));
    }
    return join(facts, " and ");
  };
}

Verdict Explanation::verdict_on(size_t manifest) const {
  const TableMetadata& table = *table_.metadata;
  const ManifestFile& file = manifests_.at(manifest);
  const PartitionSpec& spec = table.spec(file.spec_id);
  if (is_read(manifest)) {
    const bool says_nothing = project_inclusive(filter_, spec).is_always(true);
    return {Cause::MayMatch,
            says_nothing ? "the filter rules out no partition, so its files are judged one by one"
                         : "its partition ranges may hold a match"};
  }
  if (!file.may_have_live_files()) return {Cause::NoLiveFiles, "it lists only removed files"};
  const auto passes = [&](const Filter& part) { return might_hold(table, file, {.filter = part}); };
  if (passes(filter_)) return {Cause::Partition, "no data is read, so no delete is needed"};
  const std::vector<Bounds> ranges = partition_ranges(table, file);
  return {Cause::Partition,
          why_not(filter_, passes, partition_facts(spec, [&](size_t i) { return ranges[i]; }))};
}

void Explanation::for_each_selected(size_t manifest,
                                    const std::function<void(ManifestEntry&&)>& visit) const {
  if (!is_read(manifest)) return;
  read_manifest(table_, manifests_[manifest],
                {.filter = filter_, .metrics_for = std::vector<int32_t>()}, visit);
}

int64_t Explanation::count_files_read(size_t manifest) const {
  int64_t count = 0;
  for_each_selected(manifest, [&](ManifestEntry&&) { ++count; });
  return count;
}

void Explanation::for_each_entry(
    size_t manifest, const std::function<void(const ManifestEntry&, bool)>& visit) const {
  std::set<std::pair<std::string, std::optional<int64_t>>> selected;
  for_each_selected(manifest,
                    [&](ManifestEntry&& entry) { selected.insert(identity_of(entry.file)); });
  const EntrySelection all{.include_deleted = true, .metrics_for = field_ids_of(filter_)};
  read_manifest(table_, manifests_.at(manifest), all, [&](ManifestEntry&& entry) {
    visit(entry,
          entry.status != EntryStatus::Deleted && selected.contains(identity_of(entry.file)));
  });
}

Verdict Explanation::verdict_on(const ManifestEntry& entry, bool is_read) const {
  if (entry.status == EntryStatus::Deleted) return {Cause::NoLiveFiles, "it has been removed"};
  if (!is_read) return verdict_on_skipped(entry.file);
  return verdict_on_read(entry.file,
                         MatchProof(filter_, table_.metadata->spec(entry.file.spec_id)));
}

Verdict Explanation::verdict_on_skipped(const DataFile& file) const {
  const PartitionSpec& spec = table_.metadata->spec(file.spec_id);
  const auto partition_passes = [&](const Filter& part) {
    return matches(project_inclusive(part, spec), spec, file.partition);
  };
  if (!partition_passes(filter_)) {
    const auto value_at = [&](size_t i) {
      return bounds_from_constant(view_of(file.partition[i]));
    };
    return {Cause::Partition, why_not(filter_, partition_passes, partition_facts(spec, value_at))};
  }

  const bool is_data = file.content == FileContent::Data;
  const auto bounds_of = [&](const Filter::Test& test) {
    const bool counts = is_data || std::ranges::contains(file.equality_ids, test.field_id);
    return counts ? file_bounds(test.type, file, test.field_id) : Bounds();
  };
  const auto metrics_pass = [&](const Filter& part) { return might_match(part, bounds_of); };
  if (metrics_pass(filter_)) return {Cause::Partition, "its manifest is skipped"};
  return {Cause::Metrics, why_not(filter_, metrics_pass, [&](const Filter::Test& test) {
            const auto show = [&](const ValueView& value) {
              return format_value(test.type, to_value(value));
            };
            return schema_.name_of(test.field_id) + ' ' + describe(bounds_of(test), test.op, show);
          })};
}

}  // namespace bergy
