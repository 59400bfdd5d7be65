// Writers, a reader, compaction and expiry all at once, against a model of the rows.

#include <random>
#include <thread>

#include "support/maintenance.h"

namespace bergy::test {
namespace {

class MaintenanceModelTest : public MaintenanceTest, public testing::WithParamInterface<int> {
 protected:
  using Ids = std::set<int64_t>;

  static Ids read_ids(const Table& table) {
    Ids found;
    for (const std::string& line : lines_of(table.scan({.select = {"id"}}).read())) {
      EXPECT_TRUE(found.insert(std::stoll(line)).second) << line << " is there twice";
    }
    return found;
  }

  // Gives up when a rival's commit or expiry gets in the way; the model then stays as it is.
  static bool try_to(const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      EXPECT_TRUE(error.kind() == ErrorKind::Conflict || error.kind() == ErrorKind::NotFound)
          << error.what();
      return false;
    }
  }

  void delete_by_position(int64_t id) const {
    Table table = rival.table("t");
    const BatchReader rows =
        table.scan({.where = format_text("id = {}", id), .select = {"_file", "_pos"}}).read();
    const Lines found = lines_of(rows);
    ASSERT_EQ(found.size(), 1) << "row " << id;
    const Lines cells = split(found[0], ' ');
    for (const ScanTask& task : table.scan().plan()) {
      if (task.file.path != cells[0]) continue;
      FileDeletes deletes{task.file.path, 0, task.file.partition, {std::stoull(cells[1])}};
      FileChange change{.targets = {task.file}};
      for (const auto& file : task.deletes) {
        if (!file->is_deletion_vector()) continue;
        deletes.positions |= read_deletion_vector(*make_file_io(), *file);
        change.removed.push_back(*file);
      }
      change.added = write_position_deletes(context_of(table), {&deletes, 1});
      table.change_files(change);
    }
  }

  static std::string region_of(int64_t id) { return id % 2 == 0 ? "eu" : "us"; }

  // Each writer has ids of its own, and so knows what the table must hold of them.
  void write(int64_t first_id) {
    std::mt19937 random(first_id);
    std::vector<int64_t> live;
    for (int64_t id = first_id; id < first_id + 48; id += 4) {
      std::vector<std::pair<int64_t, std::string>> rows;
      for (int64_t each = id; each < id + 4; ++each) rows.emplace_back(each, region_of(each));
      if (try_to([&] { rival.table("t").append(sales(rows)); })) {
        live.append_range(rows | std::views::keys);
        const std::scoped_lock lock(mutex);
        present.insert_range(rows | std::views::keys);
      }
      if (live.empty()) continue;
      std::ranges::shuffle(live, random);
      delete_row(live.back(), random() % 2 == 0);
      live.pop_back();
    }
  }

  void delete_row(int64_t id, bool by_key) {
    std::unique_lock lock(mutex);
    present.erase(id);
    lock.unlock();
    const bool is_gone = try_to([&] {
      by_key ? delete_key(rival.table("t"), id, {region_of(id)}) : delete_by_position(id);
    });
    lock.lock();
    (is_gone ? absent : present).insert(id);
  }

  void read() {
    std::unique_lock lock(mutex);
    const Ids was_present = present;
    const Ids was_absent = absent;
    lock.unlock();
    Ids found;
    if (!try_to([&] { found = read_ids(rival.table("t")); })) return;
    lock.lock();
    for (const int64_t id : was_absent) EXPECT_FALSE(found.contains(id)) << id << " came back";
    for (const int64_t id : was_present)
      EXPECT_TRUE(found.contains(id) || !present.contains(id)) << id << " was lost";
  }

  std::mutex mutex;
  // A row that is being added or deleted is in neither.
  Ids present;
  Ids absent;
};

TEST_P(MaintenanceModelTest, NoRowIsLostOrRevived) {
  create("t", {{"format-version", std::to_string(GetParam())}}, {"region"});
  const auto maintenance = [&] { return Maintenance(catalog.table("t")); };
  const std::vector<std::function<void()>> chores{
      [&] { read(); },
      [&] { maintenance().rewrite_data_files({.min_input_files = 2, .partial_progress = true}); },
      [&] {
        maintenance().convert_equality_deletes();
        maintenance().rewrite_position_delete_files({.min_input_files = 1});
        maintenance().rewrite_manifests();
      },
      [&] { maintenance().expire_snapshots({.older_than_ms = kEndOfTime, .retain_last = 8}); }};
  {
    std::vector<std::jthread> others;
    for (const auto& chore : chores) {
      others.emplace_back([&](const std::stop_token& stop) {
        for (int round = 0; round < 500 && !stop.stop_requested(); ++round) {
          try_to(chore);
          std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
      });
    }
    const std::jthread first([&] { write(0); });
    const std::jthread second([&] { write(1000); });
  }
  EXPECT_FALSE(absent.empty());
  EXPECT_EQ(read_ids(rival.table("t")), present);
  EXPECT_FALSE(maintenance().run({.expire_older_than = std::chrono::seconds(0)}).failure);
  EXPECT_EQ(read_ids(rival.table("t")), present);
  EXPECT_THAT(maintenance().check({.deep = true}).damage, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(FormatVersions, MaintenanceModelTest, testing::Values(2, 3));

}  // namespace
}  // namespace bergy::test
