// A load first plans from the start of each file, and writes while it checks every row against that
// plan. A row that does not fit sends it back to plan from all the rows, so the result is that of
// two passes, mostly at the cost of one.

#include "bergy/load.h"

#include "api/handle_state.h"
#include "base/uuid.h"
#include "data/arrow_types.h"
#include "ingest/names.h"
#include "ingest/options.h"
#include "ingest/row_stream.h"

namespace bergy {
namespace ingest {
namespace {

class Load {
 public:
  Load(Catalog catalog, Identifier name, const std::vector<std::string>& files,
       const LoadOptions& options)
      : catalog_(std::move(catalog)),
        name_(std::move(name)),
        options_(options),
        rules_(options),
        table_(catalog_.find_table(name_)),
        metadata_(table_ ? table_->metadata() : nullptr),
        reading_{options, catalog_.runtime()},
        inputs_(find_inputs(files, Catalog::State::of(catalog_).backend->file_io(),
                            catalog_.runtime())) {
    if (metadata_) reading_.known_columns = names_of(metadata_->schema().fields);
  }

  LoadResult run() {
    if (std::optional<LoadResult> result = attempt()) return std::move(*result);
    reading_.is_thorough = true;
    return *attempt();
  }

 private:
  // Nothing if it takes a thorough one to tell.
  std::optional<LoadResult> attempt() {
    const std::vector<Source> sources = open_sources();
    bool is_guess = false;
    std::vector<Profile> profiles = survey(sources, is_guess);
    std::optional<Plan> plan;
    try {
      plan = make_plan(metadata_.get(), sources, std::move(profiles), rules_);
      if (!table_) check_definition(plan->definition);
    } catch (const Error& error) {
      if (is_guess && error.kind() == ErrorKind::InvalidArgument) return std::nullopt;
      throw;
    }
    RowStream rows(sources, *plan, reading_, rules_, is_guess);
    LoadResult result = describe(sources, *plan);
    try {
      write(*plan, make_reader(rows.schema(), [&] { return rows.next(); }), result);
    } catch (const Error&) {
      if (rows.doubts_plan()) return std::nullopt;
      throw;
    }
    rows.report(result);
    return result;
  }

  std::vector<Source> open_sources() const {
    std::vector<Source> sources(inputs_.size());
    parallel_for(reading_.runtime, inputs_.size(), [&](size_t i) {
      naming_file(inputs_[i].name, [&] { sources[i] = open_source(inputs_[i], reading_); });
    });
    // A failed export must not empty a table.
    const bool is_harmful = options_.mode == LoadMode::Overwrite;
    const auto is_empty = [](const Source& source) { return !source.cut; };
    if (const auto empty = std::ranges::find_if(sources, is_empty);
        empty != sources.end() && (is_harmful || std::ranges::all_of(sources, is_empty))) {
      fail(ErrorKind::InvalidArgument, "{} is empty", empty->input.name);
    }
    return sources;
  }

  std::vector<Profile> survey(const std::vector<Source>& sources, bool& is_guess) const {
    // Of a file that has types, only its folders' values need a look.
    std::vector<Source> texts = sources;
    for (Source& source : texts) {
      if (!source.typed) continue;
      source.cut = [] { return [] { return Piece{0, true, [] { return Rows{.lines = {1}}; }}; }; };
    }
    std::vector<Profile> profiles(sources.size());
    std::optional<Error> first_bad;
    Pass pass(texts, reading_, "examining", !reading_.is_thorough, [&](size_t file, Rows rows) {
      return [&, file, some = profile_rows(rows, sources[file].input.name),
              bad = std::move(rows.bad)] {
        profiles[file].merge(some);
        if (!first_bad && !bad.empty()) first_bad = to_error(sources[file], bad.front());
      };
    });
    while (pass.run_wave()) continue;
    is_guess = pass.has_left_rows_out();
    // JSON names its columns in its rows, so with none good there is nothing to plan from.
    const bool has_columns =
        std::ranges::any_of(sources, [](const Source& source) { return !!source.typed; }) ||
        std::ranges::any_of(profiles, [](const Profile& file) { return !file.fields.empty(); });
    if (first_bad && !has_columns && !is_guess) {
      throw Error(first_bad->kind(), first_bad->message(),
                  {.hint = "No other row can be read either."});
    }
    return profiles;
  }

  // So that a dry run fails where the load would.
  void check_definition(TableDefinition definition) const {
    if (!catalog_.namespace_exists(name_.levels)) {
      throw Error(ErrorKind::NotFound,
                  format_text("namespace '{}' does not exist", to_dotted_name(name_.levels)),
                  {.hint = "Create it first, with CREATE NAMESPACE."});
    }
    definition.location = "to be chosen";
    apply_updates(nullptr, updates_to_create(definition, random_uuid(*reading_.runtime.random)), 0);
  }

  LoadResult describe(const std::vector<Source>& sources, const Plan& plan) const {
    LoadResult result{.created_table = !table_,
                      .schema = plan.definition.schema,
                      .new_columns = plan.new_columns};
    for (const Source& source : sources) {
      result.files.push_back({source.input.name, source.description});
      for (const std::string& note : source.notes) {
        result.notes.push_back(format_text("{}: {}", source.input.name, note));
      }
    }
    std::set<std::string_view> seen;
    for (const std::string& note : plan.notes) {
      if (seen.insert(note).second) result.notes.push_back(note);
    }
    if (!options_.text.timezone.empty() && std::ranges::any_of(sources, [](const Source& source) {
          return source.typed != nullptr;
        })) {
      result.notes.emplace_back("--timezone was applied to CSV and JSON only.");
    }
    if (table_ && !options_.properties.empty()) {
      result.notes.emplace_back("The table exists, so --table-property was not applied.");
    }
    return result;
  }

  void write(const Plan& plan, const BatchReader& rows, LoadResult& result) {
    if (options_.dry_run) {
      while (next_batch(*rows)) continue;
      return;
    }
    if (table_) {
      change(*table_, plan, rows, result);
    } else if (options_.mode == LoadMode::Upsert) {
      create_by_upsert(plan, rows, result);
    } else {
      result.snapshot =
          catalog_.create_table(name_, plan.definition, {.rows = rows}).metadata()->head();
    }
  }

  void change(Table& table, const Plan& plan, const BatchReader& rows, LoadResult& result) const {
    const WriteOptions write{.merge_schema = table_ && plan.adds_fields};
    switch (options_.mode) {
      case LoadMode::Append: result.snapshot = table.append(rows, write).snapshot; return;
      case LoadMode::Overwrite: result.snapshot = table.overwrite(rows, {}, write).snapshot; return;
      case LoadMode::Upsert: {
        const RowsResult changed = table.upsert(rows, {.on = plan.key, .write = write});
        result.snapshot = changed.snapshot;
        result.updated_rows = changed.updated_rows;
      }
    }
  }

  // An upsert refuses a repeated key, which an append would let in.
  void create_by_upsert(const Plan& plan, const BatchReader& rows, LoadResult& result) {
    if (Catalog::State::of(catalog_).is_transaction) {
      throw Error(ErrorKind::Unsupported, "in a transaction, an upsert does not create its table",
                  {.hint = "Create the table first, or append."});
    }
    Transaction transaction = catalog_.transaction(Isolation::Snapshot);
    Table table = transaction.create_table(name_, plan.definition);
    change(table, plan, rows, result);
    transaction.commit();
  }

  Catalog catalog_;
  Identifier name_;
  const LoadOptions& options_;
  Rules rules_;
  std::optional<Table> table_;
  TableMetadataPtr metadata_;
  SourceOptions reading_;
  std::vector<Input> inputs_;
};

}  // namespace
}  // namespace ingest

LoadResult load(Catalog catalog, const Identifier& table, const std::vector<std::string>& files,
                const LoadOptions& options) {
  if (files.empty()) fail(ErrorKind::Usage, "there is no file to load");
  ingest::check_options(options);
  initialise_arrow();
  return ingest::Load(std::move(catalog), table, files, options).run();
}

}  // namespace bergy
