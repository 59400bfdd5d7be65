#include "catalog/catalog_contract.h"
#include "support/errors.h"

namespace bergy::test {
namespace {

using HadoopCatalogTest = CatalogFixture;

TEST_F(HadoopCatalogTest, AWriterThatStalledDoesNotTakeALateRivalsFileForItsParent) {
  start({{"uri", "hadoop:" + (folder / "lake")}});
  const Identifier table({"db"}, "t");
  create(table);
  commit(append(table, 1));
  const TableCommit stalled = append(table, 2);
  const auto version = [&](int number) {
    return folder / format_text("lake/db/t/metadata/v{}.metadata.json", number);
  };

  // It stalls at its last look for a later version, after it has read its parent.
  bool has_read_parent = false;
  bool has_stalled = false;
  io->before = [&](std::string_view operation, const std::string& location) {
    has_read_parent |= operation == "open" && location.ends_with("/v2.metadata.json");
    if (!has_read_parent || !location.contains("/v3.") || std::exchange(has_stalled, true)) return;
    for (const int64_t id : {3, 4, 5}) commit(append(table, id));
    write_file(version(2), read_file(version(1)));
    io->discard(std::vector{version(1), version(3)});
  };
  EXPECT_THAT([&] { commit(stalled); }, Fails(ErrorKind::CommitUnknown));
  io->before = nullptr;
  EXPECT_EQ(load(table)->head()->id, 5);
  EXPECT_FALSE(io->exists(version(3)));
}

}  // namespace
}  // namespace bergy::test
