#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "catalog/catalog_backend.h"
#include "support/faulty_file_io.h"
#include "support/folders.h"

namespace bergy::test {

// The properties of a catalog that starts empty and keeps its tables in `folder`.
using CatalogProperties = Properties (*)(const std::string& folder);

// A catalog with the namespace `db`, and shorthands for committing to it.
class CatalogFixture : public testing::Test {
 protected:
  void start(const Properties& properties);
  // Another client of the same catalog.
  std::shared_ptr<CatalogBackend> connect() const { return open_backend(options); }

  // Properties by which a commit deletes old metadata files, if the catalog ever does.
  Properties eager_cleanup();
  TableCommit creation(const Identifier& name, const Properties& properties = {});
  LoadedTable create(const Identifier& name, const Properties& properties = {});
  // Made against the table as it is now.
  TableCommit change(const Identifier& name, const TableUpdates& updates);
  TableCommit append(const Identifier& name, int64_t snapshot_id);
  LoadedTable commit(const TableCommit& entry) { return catalog->commit({&entry, 1}).front(); }
  TableMetadataPtr load(const Identifier& name) {
    return connect()->load_table(name).value().metadata;
  }
  std::vector<std::string> metadata_files();

  TempFolder folder;
  std::shared_ptr<FaultyFileIO> io = std::make_shared<FaultyFileIO>();
  BackendOptions options;
  std::shared_ptr<CatalogBackend> catalog;
};

// What every catalog must do. Instantiate it with `INSTANTIATE_TEST_SUITE_P`.
class CatalogContract : public CatalogFixture,
                        public testing::WithParamInterface<CatalogProperties> {
 protected:
  void SetUp() override { start(GetParam()(folder / "warehouse")); }
};

// What a catalog must do if its client writes the metadata files.
class PointerContract : public CatalogContract {};

}  // namespace bergy::test
