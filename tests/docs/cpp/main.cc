// What the manual's C++ examples take for granted. The test writes them into examples.inc.

#include <bergy/bergy.h>
#include <bergy/load.h>
#include <bergy/sql.h>

#include <string>

#include <arrow/record_batch.h>

namespace {

// The rows of a table, afresh each time, in whichever form the example passes them.
struct Rows {
  bergy::Table table;

  operator std::shared_ptr<arrow::RecordBatchReader>() const { return table.scan().read(); }
  operator std::shared_ptr<arrow::RecordBatch>() const { return *table.scan().read()->Next(); }
};

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::string page = arguments[1];
  auto catalog = bergy::connect("warehouse");
  auto orders = catalog.table("sales.orders");
  const Rows rows{catalog.table("arriving")};
  const Rows batches{catalog.table("arriving")};
  const Rows keys{catalog.table("leaving")};
#if __has_include("examples.inc")
#include "examples.inc"
#endif
}
