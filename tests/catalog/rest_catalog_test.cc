#include <cstdlib>

#include "catalog/catalog_contract.h"
#include "net/http_client.h"

namespace bergy::test {
namespace {

// The Python tests of the REST client run these cases, against Bergy's server and against Java's.
// They answer at this URL with the URI of a new server for the folder that is posted to it.
const char* const kLauncher = std::getenv("BERGY_TEST_LAUNCHER");

Properties served_from(const std::string& folder) {
  return {{"uri", HttpClient().send({.method = "POST", .url = kLauncher, .body = folder}).body}};
}

INSTANTIATE_TEST_SUITE_P(Rest, CatalogContract,
                         testing::ValuesIn(std::vector<CatalogProperties>(kLauncher ? 1 : 0,
                                                                          served_from)));

}  // namespace
}  // namespace bergy::test
