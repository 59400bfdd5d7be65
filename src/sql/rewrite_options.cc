#include "sql/rewrite_options.h"

#include <charconv>

namespace bergy::sql {
namespace {

// Remembers which options were asked for, in order to refuse the rest.
class OptionReader {
 public:
  explicit OptionReader(const Properties& given) : given_(given) {}

  bool has(const std::string& key) {
    known_.push_back(key);
    return given_.contains(key);
  }

  void read(const std::string& key, int64_t& value) {
    if (has(key)) value = integer_property(given_, key, 0);
  }
  void read(const std::string& key, bool& value) {
    if (has(key)) value = boolean_property(given_, key, false);
  }
  void read(const std::string& key, double& value) {
    if (!has(key)) return;
    const std::string& text = given_.at(key);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) refuse(key, "a number");
  }
  void read(const std::string& key, int32_t& value) {
    int64_t wide = value;
    read(key, wide);
    if (!std::in_range<int32_t>(wide)) refuse(key, "an id");
    value = static_cast<int32_t>(wide);
  }
  void read(const std::string& key, GroupOrder& value) {
    if (!has(key)) return;
    constexpr std::array<std::string_view, 5> kNames{"none", "bytes-asc", "bytes-desc", "files-asc",
                                                     "files-desc"};
    const auto* found = std::ranges::find(kNames, to_lower(given_.at(key)));
    if (found == kNames.end()) refuse(key, "none, bytes-asc, bytes-desc, files-asc or files-desc");
    value = static_cast<GroupOrder>(found - kNames.begin());
  }
  template <typename T>
  void read(const std::string& key, std::optional<T>& value) {
    if (has(key)) read(key, value.emplace());
  }

  // For options that tune what Bergy does not do.
  void accept(std::initializer_list<const char*> keys) { known_.append_range(keys); }

  void refuse_others() const {
    for (const auto& [key, value] : given_) {
      if (std::ranges::contains(known_, key)) continue;
      throw Error(ErrorKind::InvalidArgument, format_text("there is no option '{}'", key),
                  {.hint = suggest_nearest(key, known_)});
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& key, std::string_view expected) const {
    fail(ErrorKind::InvalidArgument, "the option '{}' must be {}, not '{}'", key, expected,
         given_.at(key));
  }

  const Properties& given_;
  std::vector<std::string> known_;
};

// At the commas outside brackets and quotes.
std::vector<std::string> split_terms(std::string_view text) {
  std::vector<std::string> terms(1);
  int depth = 0;
  char quote = 0;
  for (const char c : text) {
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '`') {
      quote = c;
    } else if (c == '(' || c == ')') {
      depth += c == '(' ? 1 : -1;
    } else if (c == ',' && depth == 0) {
      terms.emplace_back();
      continue;
    }
    terms.back() += c;
  }
  for (std::string& term : terms) term = std::string(trim(term));
  return terms;
}

// The columns of "zorder(a, b)"; nothing for any other term.
std::optional<std::vector<std::string>> z_order_columns(std::string_view term) {
  const size_t open = term.find('(');
  if (open == std::string_view::npos || !term.ends_with(')') ||
      !equals_ignoring_case(trim(term.substr(0, open)), "zorder")) {
    return std::nullopt;
  }
  return split_terms(term.substr(open + 1, term.size() - open - 2));
}

}  // namespace

RewriteDataOptions data_rewrite_options(const Properties& given) {
  RewriteDataOptions options;
  OptionReader in(given);
  in.read("target-file-size-bytes", options.target_file_bytes);
  in.read("min-file-size-bytes", options.min_file_bytes);
  in.read("max-file-size-bytes", options.max_file_bytes);
  in.read("min-input-files", options.min_input_files);
  in.read("delete-file-threshold", options.delete_file_threshold);
  in.read("delete-ratio-threshold", options.delete_ratio_threshold);
  in.read("rewrite-all", options.rewrite_all);
  in.read("output-spec-id", options.output_spec_id);
  in.read("max-file-group-size-bytes", options.max_group_bytes);
  in.read("max-file-group-input-files", options.max_group_files);
  in.read("max-files-to-rewrite", options.max_files);
  in.read("max-concurrent-file-group-rewrites", options.max_concurrent_groups);
  in.read("rewrite-job-order", options.group_order);
  in.read("partial-progress.enabled", options.partial_progress);
  in.read("partial-progress.max-commits", options.max_commits);
  in.read("partial-progress.max-failed-commits", options.max_failed_commits);
  in.read("use-starting-sequence-number", options.keep_sequence_number);
  in.read("remove-dangling-deletes", options.remove_dangling_deletes);
  in.accept({"compression-factor", "shuffle-partitions-per-file", "var-length-contribution",
             "max-output-size"});
  in.refuse_others();
  return options;
}

RewriteDeletesOptions delete_rewrite_options(const Properties& given) {
  RewriteDeletesOptions options;
  OptionReader in(given);
  in.read("min-input-files", options.min_input_files);
  in.read("rewrite-all", options.rewrite_all);
  in.accept({"target-file-size-bytes", "min-file-size-bytes", "max-file-size-bytes",
             "max-file-group-size-bytes", "max-file-group-input-files",
             "max-concurrent-file-group-rewrites", "rewrite-job-order", "partial-progress.enabled",
             "partial-progress.max-commits"});
  in.refuse_others();
  return options;
}

void choose_strategy(RewriteDataOptions& options, const TableMetadata& table,
                     const std::optional<std::string>& strategy,
                     const std::optional<std::string>& sort_order) {
  const std::string name = to_lower(strategy.value_or(sort_order ? "sort" : "binpack"));
  if (name != "sort" && name != "binpack") {
    throw Error(ErrorKind::InvalidArgument,
                format_text("the strategy must be binpack or sort, not '{}'", name),
                {.hint = "For a z-order, sort with sort_order => 'zorder(a, b)'."});
  }
  if (name == "binpack" && sort_order)
    fail(ErrorKind::InvalidArgument, "the binpack strategy takes no sort_order");
  if (name == "sort" && !sort_order && table.sort_order().fields.empty()) {
    throw Error(ErrorKind::InvalidArgument, "the table has no sort order to sort by",
                {.hint = "Give sort_order, or set one with ALTER TABLE ... WRITE ORDERED BY."});
  }
  if (!sort_order) return;
  for (std::string& term : split_terms(*sort_order)) {
    if (const auto columns = z_order_columns(term)) {
      options.z_order_by.append_range(*columns);
    } else {
      options.order_by.push_back(std::move(term));
    }
  }
}

}  // namespace bergy::sql
