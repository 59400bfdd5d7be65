#include <cstdlib>

#include "catalog/catalog_contract.h"
#include "format/json_reader.h"
#include "net/http_client.h"

namespace bergy::test {
namespace {

// The Python tests of each kind of catalog run these cases. They answer at this URL with the
// properties of a new catalog for the folder that is posted to it.
const char* const kLauncher = std::getenv("BERGY_TEST_LAUNCHER");

Properties launched_for(const std::string& folder) {
  const HttpResponse reply =
      HttpClient().send({.method = "POST", .url = kLauncher, .body = folder});
  return read_json(reply.body, [](const Json& json) { return json.properties(); });
}

const std::vector<CatalogProperties> kLaunched(kLauncher != nullptr ? 1 : 0, launched_for);

INSTANTIATE_TEST_SUITE_P(Launched, CatalogContract, testing::ValuesIn(kLaunched));
INSTANTIATE_TEST_SUITE_P(Launched, PointerContract, testing::ValuesIn(kLaunched));

}  // namespace
}  // namespace bergy::test
