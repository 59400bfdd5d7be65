#include "simulation/scenario.h"

#include "bergy/maintenance.h"
#include "catalog/catalog_backend.h"
#include "simulation/client.h"
#include "simulation/network.h"

namespace bergy::simulation {
namespace {

// Long enough for what a day's faults left behind to count as orphans.
constexpr int64_t kBetweenDays = 4 * 24 * 60 * kMinute;

// Each seed leaves some kinds of job out, which makes the others meet more often.
Workload choose_workload() {
  using enum JobKind;
  Workload workload{.tables = {"a"}, .kinds = {Append, Change}, .ids = chance().among({2, 4, 8})};
  if (chance().one_in(3)) workload.tables.emplace_back("b");
  for (const JobKind kind : {Append, Change, Read, Transaction, Transaction, Compact, Expire}) {
    workload.kinds.insert(workload.kinds.end(), chance().below(3), kind);
  }
  for (const JobKind kind : {Mark, Rollback, Reshape, RemoveOrphans}) {
    if (chance().one_in(3)) workload.kinds.push_back(kind);
  }
  return workload;
}

// Likewise for faults.
void choose_faults() {
  const auto set = [](Fault fault, std::initializer_list<int64_t> odds) {
    world().odds[std::to_underlying(fault)] = chance().among(odds);
  };
  set(Fault::Stall, {0, 30, 150});
  // Races need commits that get through.
  if (chance().one_in(4)) return;
  set(Fault::Disk, {0, 0, 100, 400});
  set(Fault::Database, {0, 15, 50});
  set(Fault::Network, {0, 6, 20});
  set(Fault::ClockStep, {0, 0, 200});
  set(Fault::Crash, {0, 0, 200, 600});
  set(Fault::PowerCut, {0, 0, 0, 500});
}

TableDefinition choose_definition() {
  TableDefinition definition{.schema = row_schema()};
  if (chance().one_in(3)) definition.partition_by = {chance().among({"truncate(4, id)", "id"})};
  Properties& properties = definition.properties;
  properties["format-version"] = chance().among({"1", "2", "2", "2", "3", "3"});
  // Avro without compression is the cheapest to write and read.
  properties["write.format.default"] = chance().one_in(16) ? "parquet" : "avro";
  properties["write.avro.compression-codec"] = "uncompressed";
  properties["write.manifest.compression-codec"] = "uncompressed";
  for (const std::string_view command : {"delete", "update", "merge"}) {
    if (chance().one_in(2)) properties[format_text("write.{}.mode", command)] = "merge-on-read";
  }
  if (chance().one_in(3)) properties["commit.manifest.min-count-to-merge"] = "2";
  if (chance().one_in(3)) {
    properties["write.metadata.previous-versions-max"] = "1";
    properties["write.metadata.delete-after-commit.enabled"] = chance().among({"true", "false"});
  }
  properties["commit.retry.num-retries"] = chance().among({"1", "3", "6"});
  return definition;
}

Catalog open_catalog() {
  const BackendOptions options = direct_catalog();
  return {options.name, open_backend(options), options.runtime};
}

void create_tables(const Workload& workload) {
  Catalog catalog = open_catalog();
  for (const std::string& name : workload.tables) {
    const TableDefinition definition = choose_definition();
    const Rows rows = Statement{.last_id = chance().among({0, 1, 3})}.new_rows();
    trace("table '{}' is partitioned by [{}], holds {}, and has", name,
          join(definition.partition_by, ", "), describe(rows));
    for (const auto& [key, value] : definition.properties) trace("  {}={}", key, value);
    catalog.create_table(name, definition, {.rows = to_reader(rows)});
  }
  world().checker->start();
}

std::vector<Client> start_clients_and_servers(const Workload& workload) {
  Network& network = *world().network;
  const int64_t servers = chance().among({0, 0, 1, 1, 2});
  for (int64_t i = 0; i < servers; ++i) network.add_server();
  network.is_foreign = servers > 0 && chance().one_in(4);
  if (network.is_foreign) trace("the servers hide their extensions and take no Idempotency-Key");
  sleep_us(kSecond);

  std::vector<Client> clients;
  for (int64_t count = chance().between(2, 4); std::ssize(clients) < count;) {
    const bool uses_server = servers > 0 && !chance().one_in(5);
    clients.emplace_back(
        format_text("{} {}", uses_server ? "client" : "direct", clients.size() + 1), uses_server,
        workload);
  }
  return clients;
}

void run_day(std::vector<Client>& clients, const Workload& workload, int64_t jobs) {
  const int64_t longest_pause = chance().among({kMillisecond, 20 * kMillisecond});
  size_t working = clients.size();
  for (Client& client : clients) {
    spawn(nullptr, chance().below(longest_pause), [&] {
      while (jobs-- > 0) {
        client.run_job(workload.kinds[chance().below(std::ssize(workload.kinds))]);
        sleep_us(chance().below(longest_pause));
      }
      --working;
      wake_all(&working);
    });
  }
  while (working > 0) wait_for(&working);
}

// Once the faults are over, nothing that they left behind may be in the way.
void check_recovery(Client& client, const Workload& workload) {
  world().odds = {};
  sleep_us(kMinute);
  for (const JobKind kind : {JobKind::RemoveOrphans, JobKind::Append}) {
    if (!client.run_job(kind)) violation("a job failed after the faults were over");
  }
  const Unobserved unobserved;
  for (const std::string& name : workload.tables) {
    const CheckReport report = Maintenance(open_catalog().table(name)).check({.deep = true});
    for (const Damage& damage : report.damage) {
      violation("the product's own check finds damage in {}: {}", damage.file, damage.detail);
    }
  }
  world().checker->check_stored_rows();
}

void run_scenario() {
  const Workload workload = choose_workload();
  create_tables(workload);
  world().most_skew_ms = chance().among({0, 50, 10 * 60'000});
  std::vector<Client> clients = start_clients_and_servers(workload);
  choose_faults();
  // Most seeds are short: two or three jobs that meet are what finds a fault.
  run_day(clients, workload, chance().one_in(50) ? 30 : chance().between(3, 7));
  if (chance().one_in(8)) {
    sleep_us(kBetweenDays);
    Workload with_orphans = workload;
    with_orphans.kinds.insert(with_orphans.kinds.end(), 4, JobKind::RemoveOrphans);
    run_day(clients, with_orphans, 4);
    check_recovery(clients.front(), workload);
  }
  running_process() = nullptr;
  sleep_us(kMinute);
  world().network->stop_servers();
}

}  // namespace

Tally run_seed(uint64_t seed, Detail detail) {
  World own(seed, detail);
  trace("seed {}", seed);
  if (!run_fibers(run_scenario)) violation("deadlock: some work waits, and nothing is due");
  return own.tally;
}

}  // namespace bergy::simulation
