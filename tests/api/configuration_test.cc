#include "api/configuration.h"

#include "support/errors.h"
#include "support/folders.h"

namespace bergy {
namespace {

using test::Fails;
using test::write_file;

class CatalogChoice : public testing::Test {
 protected:
  Properties resolve(std::string_view target, const std::string& warehouse = "",
                     const Properties& properties = {}) {
    return resolve_catalog(target, warehouse, properties, environment).properties;
  }
  static Properties sqlite_in(const std::string& path) {
    return {{"uri", "sqlite:" + path + "/catalog.db"}, {"warehouse", path}};
  }

  test::TempFolder folder;
  Environment environment{folder / "here", {{"HOME", folder / "home"}}};
};

TEST_F(CatalogChoice, WithoutACatalogTheWarehouseHoldsOne) {
  EXPECT_EQ(resolve(""), sqlite_in(folder / "here/warehouse"));
  environment.variables["BERGY_WAREHOUSE"] = "/variable";
  EXPECT_EQ(resolve(""), sqlite_in("/variable"));
  EXPECT_EQ(resolve("", "/option"), sqlite_in("/option"));
  EXPECT_EQ(resolve("/target"), sqlite_in("/target"));
  EXPECT_THAT([&] { resolve("", "tape://shelf"); }, Fails(ErrorKind::Usage, "needs a catalog"));
}

TEST_F(CatalogChoice, TheTargetGoesBeforeTheVariable) {
  environment.variables["BERGY_CATALOG"] = "sqlite:a.db";
  EXPECT_EQ(resolve("")["uri"], "sqlite:a.db");
  EXPECT_EQ(resolve("jdbc:sqlite:b.db")["uri"], "jdbc:sqlite:b.db");
}

TEST_F(CatalogChoice, TheNearestFileDefinesACatalogAndVariablesAndOptionsGoOverIt) {
  write_file(folder / "here/.bergy.yaml",
             "catalog:\n  Lake:\n    uri: sqlite:near.db\n    warehouse: /w\n    a:\n      b: 1\n");
  write_file(folder / "home/.pyiceberg.yaml",
             "default-catalog: lake\ncatalog:\n  lake: {far: x}\n  old: {uri: 'sqlite:old.db'}\n");
  environment.variables["PYICEBERG_CATALOG__LAKE__JDBC__SCHEMA_VERSION"] = "V1";
  EXPECT_EQ(resolve("", "", {{"warehouse", "/given"}}),
            (Properties{{"uri", "sqlite:near.db"},
                        {"warehouse", "/given"},
                        {"a.b", "1"},
                        {"jdbc.schema-version", "V1"}}));
  EXPECT_EQ(resolve_catalog("", "", {}, environment).name, "lake");
  EXPECT_EQ(resolve("old")["uri"], "sqlite:old.db");

  write_file(folder / "py/.pyiceberg.yaml", "catalog: {old: {uri: 'sqlite:py.db'}}");
  environment.variables["PYICEBERG_HOME"] = folder / "py";
  EXPECT_EQ(resolve("old")["uri"], "sqlite:py.db");
}

TEST_F(CatalogChoice, ABrokenFileIsNamedWithoutItsContent) {
  for (const char* text : {"catalog: {a: [secret", "catalog: secret", "catalog: {a: &x {b: *x}}"}) {
    write_file(folder / "here/.bergy.yaml", text);
    EXPECT_THAT([&] { resolve(""); }, Fails(ErrorKind::Usage, ".bergy.yaml"));
    EXPECT_THAT([&] { resolve(""); }, testing::Not(Fails(ErrorKind::Usage, "secret")));
  }
  EXPECT_EQ(resolve("/target"), sqlite_in("/target"));
}

TEST_F(CatalogChoice, ADefaultThatIsNotConfiguredIsRefused) {
  write_file(folder / "here/.bergy.yaml", "default-catalog: lake");
  EXPECT_THAT([&] { resolve(""); }, Fails(ErrorKind::Usage, "'lake'"));
}

}  // namespace
}  // namespace bergy
