#include <thread>

#include "catalog/catalog_backend.h"
#include "manifest/manifest_list.h"
#include "support/warehouse.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class Commit : public WarehouseTest {
 protected:
  static DataFile imaginary_file(int64_t number) {
    return {.path = format_text("file:///nowhere/{}.parquet", number),
            .record_count = 1,
            .size_bytes = 100};
  }

  size_t manifest_count(const Table& table) {
    return read_manifest_list({table.metadata(), io, runtime}, *table.metadata()->head()).size();
  }

  // Purging removes what the table refers to, so what remains was left behind.
  Lines orphans_of(const std::string& name) {
    rival.drop_table(name, true);
    return files_on_disk();
  }
};

TEST_F(Commit, AppendsAreReadBackInOrderWithRunningTotals) {
  Table table = create("t");
  table.append(sales({{1, "eu"}, {2, "us"}}));
  const WriteResult result = table.append(sales({{3, "eu"}}), {.summary = {{"job", "nightly"}}});

  EXPECT_THAT(stored("t"), ElementsAre("1 eu", "2 us", "3 eu"));
  EXPECT_THAT(stored("t", {.limit = 1}), ElementsAre("1 eu"));
  EXPECT_EQ(result.added_rows, 1);
  EXPECT_EQ(result.snapshot->sequence_number, 2);
  EXPECT_EQ(result.snapshot->summary.count("total-records"), 3);
  EXPECT_EQ(result.snapshot->summary.get("job"), "nightly");
}

TEST_F(Commit, NoRowsMakeNoSnapshot) {
  Table table = create("t");
  EXPECT_EQ(table.append(sales({})).snapshot, nullptr);
  EXPECT_THAT(table.metadata()->snapshots, IsEmpty());
}

TEST_F(Commit, ALostRaceIsRetriedWithTheFilesAlreadyWritten) {
  Table table = create("t");
  just_before_next_swap([&] { rival.table("t").append(sales({{1, "rival"}})); });
  const WriteResult result = table.append(sales({{2, "ours"}}));

  EXPECT_THAT(stored("t"), ElementsAre("1 rival", "2 ours"));
  EXPECT_EQ(result.snapshot->sequence_number, 2);
  const auto created = [&](std::string_view suffix) {
    return std::ranges::count_if(io->calls(), [&](const auto& call) {
      return call.operation == "create" && call.location.ends_with(suffix);
    });
  };
  EXPECT_EQ(created(".parquet"), 1);
  EXPECT_EQ(created("-m0.avro"), 1);
  EXPECT_THAT(orphans_of("t"), IsEmpty());
}

TEST_F(Commit, ASpentRetryBudgetIsAConflictThatLeavesNoFile) {
  Table table = create("t", {{"commit.retry.num-retries", "0"}});
  just_before_next_swap([&] { rival.table("t").append(sales({{1, "rival"}})); });
  EXPECT_THAT([&] { table.append(sales({{2, "ours"}})); },
              Fails(ErrorKind::Conflict, "commit.retry.num-retries"));
  EXPECT_THAT(stored("t"), ElementsAre("1 rival"));
  EXPECT_THAT(orphans_of("t"), IsEmpty());
}

TEST_F(Commit, ThreadsThatAppendAtOnceAllSucceed) {
  create("t", {{"commit.manifest.min-count-to-merge", "5"}});
  {
    std::vector<std::jthread> writers;
    for (int64_t writer = 0; writer < 4; ++writer) {
      writers.emplace_back([&, writer] {
        Table table = connect(folder.path()).table("t");
        for (int64_t i = 0; i < 10; ++i) table.append(sales({{(writer * 10) + i, "eu"}}));
      });
    }
  }
  const Lines rows = stored("t");
  EXPECT_THAT(rows, SizeIs(40));
  EXPECT_EQ(std::ranges::adjacent_find(rows), rows.end());
  EXPECT_THAT(orphans_of("t"), IsEmpty());
}

TEST_F(Commit, StorageThatFailsAtAnyStepLeavesTheTableAsItWas) {
  Table table = create("t", {}, {"region"});
  table.append(sales({{1, "eu"}}));
  const Lines before = files_on_disk();
  for (int step = 0;; ++step) {
    std::atomic<int> calls = 0;
    io->before = [&](std::string_view operation, const std::string& location) {
      if (operation != "remove" && calls++ == step) fail(ErrorKind::Io, "lost '{}'", location);
    };
    try {
      table.overwrite(sales({{2, "eu"}, {3, "us"}}));
      EXPECT_GT(step, 6);
      break;
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::Io) << error.what();
      ASSERT_EQ(files_on_disk(), before) << error.what();
      ASSERT_THAT(stored("t"), ElementsAre("1 eu"));
    }
  }
  io->before = nullptr;
  EXPECT_THAT(stored("t"), ElementsAre("2 eu", "3 us"));
}

TEST_F(Commit, ASourceThatFailsHalfwayCommitsNothing) {
  Table table = create("t");
  const Lines before = files_on_disk();
  const BatchReader good = sales({{1, "eu"}});
  const BatchReader failing = make_reader(good->schema(), [&] {
    if (Batch batch = next_batch(*good)) return batch;
    fail(ErrorKind::Io, "the source broke");
  });
  EXPECT_THAT([&] { table.append(failing); }, Fails(ErrorKind::Io, "the source broke"));
  EXPECT_EQ(files_on_disk(), before);
}

TEST_F(Commit, AHandleDoesNotWriteToANewTableOfTheSameName) {
  Table table = create("t");
  rival.drop_table("t");
  rival.create_table("t", {.schema = sales_schema()});
  EXPECT_THAT([&] { table.append(sales({{1, "eu"}})); }, Fails(ErrorKind::NotFound, "dropped"));
  EXPECT_THAT([&] { table.overwrite(sales({{1, "eu"}})); }, Fails(ErrorKind::NotFound, "dropped"));
  EXPECT_THAT(stored("t"), IsEmpty());
}

TEST_F(Commit, RowsAreNotAddedToATableThatWasReplacedByAnotherShape) {
  Table table = create("t");
  just_before_next_swap([&] {
    Schema other = sales_schema();
    other.fields[1].type = {TypeKind::Int};
    rival.create_table("t", {.schema = other}, {.if_exists = IfExists::Replace});
  });
  EXPECT_THAT([&] { table.append(sales({{1, "eu"}})); }, Fails(ErrorKind::Conflict, "region"));
}

TEST_F(Commit, AnAppendSurvivesARivalsNewColumnAndPartitioning) {
  Table table = create("t");
  just_before_next_swap([&] {
    rival.table("t").update_schema({AddColumn{.field = {.name = "n", .type = {TypeKind::Int}}}});
    rival.table("t").update_spec({AddPartitionField{parse_term("region")}});
  });
  table.append(sales({{1, "eu"}}));
  EXPECT_THAT(stored("t", {.where = "region = 'eu'"}), ElementsAre("1 eu null"));
}

TEST_F(Commit, AMergedColumnNeverTakesTheIdOfARivalsNewColumn) {
  Table table = create("t");
  Schema wider = sales_schema();
  wider.fields.push_back({.id = 3, .name = "ours", .type = {TypeKind::Long}});
  just_before_next_swap([&] {
    rival.table("t").update_schema({AddColumn{.field = {.name = "its", .type = {TypeKind::Long}}}});
  });
  const auto append = [&] {
    table.append(rows_of(wider, {{int64_t{1}, Value(), int64_t{7}}}), {.merge_schema = true});
  };
  EXPECT_THAT(append, Fails(ErrorKind::Conflict, "schema"));
  append();
  EXPECT_THAT(stored("t", {.select = {"its", "ours"}}), ElementsAre("null 7"));
}

TEST_F(Commit, AFileGivenTwiceIsListedOnce) {
  Table table = create("t");
  table.append_files({imaginary_file(1), imaginary_file(1), imaginary_file(2)});
  EXPECT_THAT(table.scan().plan(), SizeIs(2));
}

TEST_F(Commit, AStreamOfSmallCommitsKeepsFewManifestsAndEverySequenceNumber) {
  Table table = create("t", {{"commit.manifest.min-count-to-merge", "10"}});
  for (int64_t i = 1; i <= 123; ++i) {
    table.append_files({imaginary_file(i)});
    ASSERT_LT(manifest_count(table), 20);
  }
  EXPECT_EQ(manifest_count(table), 1 + 2 + 3);
  const std::vector<ScanTask> tasks = table.scan().plan();
  ASSERT_THAT(tasks, SizeIs(123));
  for (int64_t i = 1; i <= 123; ++i) {
    EXPECT_EQ(tasks[i - 1].file.path, imaginary_file(i).path);
    EXPECT_EQ(tasks[i - 1].sequence_number, i);
  }
}

TEST_F(Commit, AppendingToAMillionFilesListsNoFolderAndReadsNoManifest) {
  Table table = create("t", {{"commit.manifest-merge.enabled", "false"},
                             {"write.avro.compression-codec", "uncompressed"}});
  std::vector<DataFile> files(2000, imaginary_file(0));
  for (int64_t i = 0; i < 2000; ++i) files[i].path += std::to_string(i);
  table.append_files(files);

  // Five hundred copies of that manifest.
  const TableContext context{table.metadata(), io, runtime};
  Snapshot large = *table.metadata()->head();
  std::vector<ManifestFile> manifests(500, read_manifest_list(context, large).front());
  for (size_t i = 0; i < manifests.size(); ++i) {
    const std::string copy = folder / format_text("{}-m0.avro", i);
    std::filesystem::create_hard_link(manifests[i].path.substr(std::strlen("file://")), copy);
    manifests[i].path = copy;
  }
  io->discard({&large.manifest_list, 1});
  write_manifest_list(context, large, manifests);
  table.update_properties({}, {"commit.manifest-merge.enabled"});

  const size_t first_call = io->calls().size();
  table.append(sales({{1, "eu"}}));
  const auto calls = io->calls();
  EXPECT_LT(calls.size() - first_call, 15);
  for (const auto& call : std::span(calls).subspan(first_call)) {
    EXPECT_NE(call.operation, "list");
    EXPECT_FALSE(call.operation == "open" && call.location.ends_with("-m0.avro")) << call.location;
  }
  EXPECT_EQ(table.scan().summary().files, 1'000'001);
}

TEST_F(Commit, AManifestListThatLostItsLastBlockIsNamed) {
  Table table = create("t");
  table.append_files({imaginary_file(1)});
  const TableContext context{table.metadata(), io, runtime};
  const Snapshot& head = *table.metadata()->head();
  const std::vector<ManifestFile> manifests(2000, read_manifest_list(context, head).front());
  io->discard({&head.manifest_list, 1});
  write_manifest_list(context, head, manifests);

  // Every block ends in the same sixteen bytes.
  std::string bytes = io->read(head.manifest_list);
  bytes.resize(bytes.rfind(bytes.substr(bytes.size() - 16), bytes.size() - 17) + 16);
  io->discard({&head.manifest_list, 1});
  io->write(head.manifest_list, bytes);
  EXPECT_THAT([&] { table.scan().plan(); }, Fails(ErrorKind::Corrupt, head.manifest_list));
}

TEST_F(Commit, RowIdsSurviveRacesAndManifestMerges) {
  Table table = create("t", {{"format-version", "3"}, {"commit.manifest.min-count-to-merge", "2"}});
  table.append(sales({{1, "a"}, {2, "a"}}));
  just_before_next_swap([&] { rival.table("t").append(sales({{3, "b"}})); });
  table.append(sales({{4, "c"}}));

  const ScanOptions ids{.select = {"_row_id"}};
  const Lines before = stored("t", ids);
  EXPECT_EQ(std::set(before.begin(), before.end()).size(), 4);
  EXPECT_THAT(stored("t", {.where = "id <= 2", .select = {"id", "_row_id"}}),
              ElementsAre("1 0", "2 1"));
  table.append(sales({{5, "d"}}));
  EXPECT_EQ(stored("t", {.where = "id < 5", .select = {"_row_id"}}), before);
}

TEST_F(Commit, AnOverwriteReplacesOnlyTheMatchingRows) {
  for (const std::string version : {"1", "2", "3"}) {
    Table table = create("t" + version, {{"format-version", version}});
    table.append(sales({{1, "eu"}, {2, "us"}}));
    table.append(sales({{3, "eu"}}));
    table.append(sales({{4, "asia"}, {5, "us"}}));
    const WriteResult result = table.overwrite(sales({{6, "eu"}}), "region = 'eu'");

    EXPECT_THAT(stored("t" + version), ElementsAre("2 us", "4 asia", "5 us", "6 eu"));
    EXPECT_EQ(result.snapshot->operation, Operation::Overwrite);
    EXPECT_EQ(result.snapshot->summary.count("deleted-data-files"), 2);
    EXPECT_EQ(result.snapshot->summary.count("total-records"), 4);
  }
}

TEST_F(Commit, AnOverwriteRefusesARowOutsideItsCondition) {
  Table table = create("t");
  EXPECT_THAT([&] { table.overwrite(sales({{1, "us"}}), "region = 'eu'"); },
              Fails(ErrorKind::InvalidArgument, "does not match"));
}

TEST_F(Commit, AnOverwriteConflictsOnlyWithRowsThatItWouldHaveReplaced) {
  Table table = create("t", {}, {"region"});
  table.append(sales({{1, "eu"}}));
  rival.table("t").append(sales({{2, "us"}}));
  table.overwrite(sales({{3, "eu"}}), "region = 'eu'");

  const int64_t rival_id = rival.table("t").append(sales({{4, "eu"}})).snapshot->id;
  EXPECT_THAT([&] { table.overwrite(sales({{5, "eu"}}), "region = 'eu'"); },
              Fails(ErrorKind::Conflict, std::to_string(rival_id)));
  EXPECT_THAT(stored("t"), ElementsAre("2 us", "3 eu", "4 eu"));
}

TEST_F(Commit, AnOverwriteFollowsRowsThatACompactionMoved) {
  Table table = create("t");
  table.append(sales({{1, "eu"}, {2, "us"}}));
  just_before_next_swap([&] {
    Table other = rival.table("t");
    const DataFile old = other.scan().plan().front().file;
    DataFile moved = old;
    moved.path += ".moved";
    make_file_io()->write(moved.path, make_file_io()->read(old.path));
    other.rewrite_files({old}, {moved});
  });
  table.overwrite(sales({{3, "eu"}}), "region = 'eu'");
  EXPECT_THAT(stored("t"), ElementsAre("2 us", "3 eu"));
  EXPECT_THAT(orphans_of("t"), IsEmpty());
}

TEST_F(Commit, RemovingAFileThatIsGoneIsAConflict) {
  Table table = create("t");
  table.append_files({imaginary_file(1)});
  EXPECT_THAT([&] { table.change_files({.removed = {imaginary_file(2)}}); },
              Fails(ErrorKind::Conflict, "2.parquet"));
}

}  // namespace
}  // namespace bergy::test
