#include "plan/explanation.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "plan/scan_plan.h"
#include "support/manifest_tables.h"

namespace bergy::test {
namespace {

using Cause = Verdict::Cause;

class Explaining : public testing::Test {
 protected:
  void add(const std::vector<ManifestEntry>& entries) {
    manifests_.push_back(table_.write(entries));
  }

  Explanation explain(const std::string& where) {
    return {table_.context(), *table_.snapshot(manifests_), table_.metadata().schema(),
            table_.filter(where)};
  }

  std::map<std::string, Verdict> files(const std::string& where) {
    const Explanation explanation = explain(where);
    std::map<std::string, Verdict> verdicts;
    for (size_t i = 0; i < manifests_.size(); ++i) {
      explanation.for_each_entry(i, [&](const ManifestEntry& entry, bool is_read) {
        verdicts[entry.file.path] = explanation.verdict_on(entry, is_read);
      });
    }
    return verdicts;
  }

  ManifestTable table_;
  std::vector<ManifestFile> manifests_;
};

TEST_F(Explaining, EveryVerdictIsThatOfThePlan) {
  for (int64_t start = 0; start < 40; start += 10) {
    std::vector<ManifestEntry> entries;
    for (const char* region : {"eu", start < 20 ? "asia" : "us"}) {
      entries.push_back(added(data_file(format_text("{} {}", region, start), region,
                                        {long_metrics(1, start, start + 9, start / 30)})));
    }
    add(entries);
  }
  add({added(data_file("without metrics"))});
  const std::vector<std::string> tests = {"id = 15",       "id >= 20",     "id IS NULL",
                                          "region = 'us'", "region < 'b'", "region IS NULL",
                                          "true",          "false"};
  for (const auto& [a, b, word] :
       std::views::cartesian_product(tests, tests, std::array{"AND", "OR"})) {
    const std::string where = format_text("{} {} {}", a, word, b);
    std::map<std::string, Cause> planned;
    for (const ScanTask& task :
         plan_scan(table_.context(), {table_.snapshot(manifests_), table_.filter(where)})) {
      planned[task.file.path] = task.all_rows_match ? Cause::AllMatch : Cause::MayMatch;
    }
    std::map<std::string, Cause> explained;
    for (const auto& [path, verdict] : files(where)) {
      if (verdict.is_read()) {
        explained[path] = verdict.cause;
      } else if (!table_.filter(where).is_always(false)) {
        EXPECT_THAT(verdict.reason, testing::HasSubstr("which rules out")) << where;
      }
    }
    EXPECT_EQ(explained, planned) << where;
  }
}

TEST_F(Explaining, AReasonNamesOneSideOfAnAndButEverySideOfAnOr) {
  add({added(data_file("a", "eu", {long_metrics(1, 1, 5)})), added(data_file("b", "us"))});
  EXPECT_EQ(files("id > 0 AND id > 7")["a"].reason, "id runs from 1 to 5, which rules out id > 7");
  EXPECT_EQ(
      files("id < 1 OR id IS NULL")["a"].reason,
      "id runs from 1 to 5, which rules out id < 1; id has no nulls, which rules out id IS NULL");
  EXPECT_EQ(files("region = 'eu'")["b"].reason, "region is us, which rules out region = 'eu'");
  EXPECT_EQ(explain("region = 'asia'").verdict_on(0).reason,
            "region runs from eu to us, which rules out region = 'asia'");
}

TEST_F(Explaining, DeletesAreSkippedOnlyByTheirKeysOrWithAllTheData) {
  add({added(data_file("data", "eu"))});
  add({added(equality_deletes("by id", {1}, {}, {long_metrics(1, 1, 5)})),
       added(equality_deletes("by region", {2}, {}, {long_metrics(1, 1, 5)}))});
  auto verdicts = files("id = 9");
  EXPECT_EQ(verdicts["by id"].cause, Cause::Metrics);
  EXPECT_EQ(verdicts["by region"].cause, Cause::MayMatch);

  EXPECT_EQ(explain("region = 'us'").verdict_on(1).reason,
            "no data is read, so no delete is needed");
  EXPECT_FALSE(files("region = 'us'")["by region"].is_read());
}

TEST_F(Explaining, RemovedFilesAreNeverRead) {
  add({{EntryStatus::Deleted, 1, 1, 1, data_file("removed")}});
  EXPECT_EQ(explain("").verdict_on(0).cause, Cause::NoLiveFiles);
  EXPECT_EQ(files("")["removed"].cause, Cause::NoLiveFiles);
}

}  // namespace
}  // namespace bergy::test
