#include "expr/filter.h"
#include "fuzz/sample.h"
#include "fuzz/target.h"

namespace bergy::fuzz {
namespace {

void run(std::string_view input) {
  static const TableMetadataPtr table = sample_table("every_type").metadata;
  const Predicate predicate(input);
  const std::string text = to_string(predicate);
  const Filter filter = bind_predicate(predicate, table->schema());
  const std::string bound = to_string(filter, table->schema());
  must_accept("a predicate that was printed can be read", [&] {
    const std::string again = to_string(bind_predicate(text, table->schema()), table->schema());
    require(again == bound, "it is the same condition", text + '\n' + bound + '\n' + again);
  });
  must_accept("a filter can be projected", [&] {
    project_inclusive(filter, table->spec());
    project_strict(negate(filter), table->spec());
  });
}

}  // namespace

Target predicate_target() {
  return {"predicate", run,
          [] { return pieces_of(read_file("tests/fuzz/seeds/predicates.txt"), "\n"); }};
}

}  // namespace bergy::fuzz
