#include "simulation/client.h"

#include "catalog/catalog_backend.h"
#include "data/arrow_status.h"
#include "data/arrow_types.h"
#include "simulation/network.h"
#include "simulation/upkeep.h"
#include "simulation/world.h"

namespace bergy::simulation {
namespace {

using enum Statement::Kind;

Batch to_batch(const Rows& rows) {
  std::vector<std::vector<Value>> values;
  for (const Row& row : rows) values.push_back({row.id, row.value});
  return make_batch(row_schema(), values);
}

ComputedUpdate adding(int64_t amount) {
  const auto compute = [amount](const Batch& batch) {
    const Field field = row_schema().fields.back();
    std::vector<std::vector<Value>> sums;
    for (int64_t i = 0; i < batch->num_rows(); ++i) {
      sums.push_back({std::get<int64_t>(value_at(field.type, *batch->column(0), i)) + amount});
    }
    return make_batch({.fields = {field}}, sums);
  };
  return {.set = {"value"}, .from = {"value"}, .compute = compute};
}

void execute(Table table, const Job& job, Statement& statement) {
  trace("job {}: {}", job.number, describe(statement));
  const Predicate where =
      format_text("id >= {} AND id <= {}", statement.first_id, statement.last_id);
  const WriteOptions options{.summary = {{std::string(kJobKey), std::to_string(job.number)}}};
  switch (statement.kind) {
    case Read:
      statement.seen = read_rows(table.scan({.where = where, .select = {"id", "value"}}));
      trace("job {} sees {}", job.number, describe(*statement.seen));
      break;
    case Delete: table.delete_rows(where, options); break;
    case Increment: table.update_with(adding(statement.value), where, options); break;
    case Append: table.append(to_reader(statement.new_rows()), options); break;
    case Overwrite: table.overwrite(to_reader(statement.new_rows()), where, options); break;
    case Upsert: table.upsert(to_reader(statement.new_rows()), {{"id"}, options}); break;
    case Stream: {
      UpsertWriter writer = table.upsert_writer({{"id"}, options});
      writer.upsert(to_batch(statement.new_rows()));
      writer.commit();
    }
  }
}

}  // namespace

Schema row_schema() {
  return {.fields = {{.id = 1, .name = "id", .type = {TypeKind::Long}, .required = true},
                     {.id = 2, .name = "value", .type = {TypeKind::Long}}}};
}

BatchReader to_reader(const Rows& rows) {
  return value_or_throw(arrow::RecordBatchReader::Make({to_batch(rows)}));
}

Client::Client(std::string name, bool uses_server, const Workload& workload)
    : name_(std::move(name)), uses_server_(uses_server), workload_(workload) {}

bool Client::run_job(JobKind kind) {
  if (!process_ || !process_->is_alive) {
    handles_.clear();
    catalog_.reset();
    start_process(name_);
    process_ = running_process();
  }
  running_process() = process_;
  Checker& checker = *world().checker;
  Job& job = checker.begin_job();
  try {
    perform(kind, job);
    is_alive() ? checker.acknowledged(job) : checker.interrupted(job);
  } catch (const Error& error) {
    is_alive() ? checker.failed(job, error) : checker.interrupted(job);
  }
  return job.outcome == Job::Outcome::Acknowledged;
}

void Client::perform(JobKind kind, Job& job) {
  if (!catalog_) {
    const BackendOptions options = uses_server_ ? served_catalog() : direct_catalog();
    catalog_.emplace(options.name, open_backend(options), options.runtime);
  }
  switch (kind) {
    case JobKind::Append: return run_alone(job, {Append});
    case JobKind::Change: return run_alone(job, {Delete, Increment, Overwrite, Upsert, Stream});
    case JobKind::Read: return run_alone(job, {Read});
    case JobKind::Transaction: return run_transaction(job);
    case JobKind::Mark: return add_mark(choose_table(), *catalog_, job);
    case JobKind::Rollback: return roll_back(choose_table(), *catalog_, job);
    case JobKind::Reshape: return reshape(choose_table(), *catalog_, job);
    case JobKind::Compact: return compact(choose_table(), *catalog_, job);
    case JobKind::Expire: return expire(choose_table(), *catalog_, job);
    case JobKind::RemoveOrphans: return remove_orphans(choose_table(), *catalog_, job);
  }
}

const std::string& Client::choose_table() const {
  return workload_.tables[chance().below(std::ssize(workload_.tables))];
}

Statement Client::choose_statement(const Job& job,
                                   std::initializer_list<Statement::Kind> kinds) const {
  Statement statement{.kind = chance().among(kinds), .table = choose_table()};
  statement.first_id = chance().below(workload_.ids);
  statement.last_id = statement.first_id + chance().among({0, 0, 1, 2});
  if (statement.kind == Read && chance().one_in(3)) {
    statement.first_id = 0;
    statement.last_id = 2 * workload_.ids;
  }
  statement.value = (job.number * 10) + std::ssize(job.statements);
  // A sum is then never a value that was written.
  if (statement.kind == Increment) statement.value *= 10'000;
  return statement;
}

Table Client::open(const std::string& name) {
  const auto known = handles_.find(name);
  return known != handles_.end() ? known->second
                                 : handles_.emplace(name, catalog_->table(name)).first->second;
}

void Client::run_alone(Job& job, std::initializer_list<Statement::Kind> kinds) {
  Statement statement = choose_statement(job, kinds);
  Table table = open(statement.table);
  if (statement.kind == Read || chance().one_in(2)) table.refresh();
  if (statement.kind == Stream && table.metadata()->format_version == 1) statement.kind = Upsert;
  execute(table, job, job.statements.emplace_back(std::move(statement)));
}

void Client::run_transaction(Job& job) {
  const bool is_serializable = !chance().one_in(3);
  trace("job {}: begin {}", job.number, is_serializable ? "serializable" : "snapshot isolation");
  job.isolation = is_serializable ? Isolation::Serializable : Isolation::Snapshot;
  Transaction transaction = catalog_->transaction(*job.isolation);
  for (int64_t left = chance().between(2, 3); left > 0; --left) {
    Statement& statement = job.statements.emplace_back(
        choose_statement(job, {Read, Read, Read, Append, Delete, Increment, Overwrite, Upsert}));
    const Table table = transaction.table(statement.table);
    job.began_on.emplace(statement.table, table.metadata_location());
    execute(table, job, statement);
  }
  trace("job {}: commit", job.number);
  transaction.commit();
}

}  // namespace bergy::simulation
