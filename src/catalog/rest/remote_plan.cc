#include "catalog/rest/remote_plan.h"

#include <algorithm>
#include <deque>
#include <limits>

#include "catalog/rest/endpoints.h"
#include "catalog/rest/request_bodies.h"
#include "format/json_parts.h"

namespace bergy::rest {
namespace {

// Servers of before Iceberg 1.11 send "POSITION_DELETES".
FileContent read_content(const Json& json) {
  std::string name = to_lower(json.view());
  std::ranges::replace(name, '_', '-');
  if (name == "data") return FileContent::Data;
  if (name == "position-deletes") return FileContent::PositionDeletes;
  if (name != "equality-deletes") json.refuse("data, position-deletes or equality-deletes");
  return FileContent::EqualityDeletes;
}

// JSON has no such numbers, so servers send these as text.
Value read_partition_value(const Json& json, const Type& type) {
  using Limits = std::numeric_limits<double>;
  if ((type.kind == TypeKind::Float || type.kind == TypeKind::Double) &&
      json.kind == Json::Kind::String) {
    if (json.view() == "NaN") return Limits::quiet_NaN();
    if (json.view() == "Infinity") return Limits::infinity();
    if (json.view() == "-Infinity") return -Limits::infinity();
  }
  return read_value(json, type);
}

// By position; those older servers send it by field id.
Partition read_partition(const Json& json, const Type& type) {
  const bool by_position = json.kind == Json::Kind::Array;
  if (by_position && json.items().size() != type.fields.size()) {
    json.refuse("a value for each partition field");
  }
  Partition partition;
  for (size_t i = 0; const Field& field : type.fields) {
    const Json* value = by_position ? &json.items()[i++] : json.find(std::to_string(field.id));
    const bool is_null =
        value == nullptr || value->kind == Json::Kind::Null || field.type.kind == TypeKind::Unknown;
    partition.push_back(is_null ? Value() : read_partition_value(*value, field.type));
  }
  return partition;
}

class RemotePlan {
 public:
  RemotePlan(TableAccess& access, const TableMetadata& table,
             const std::function<void(ScanTask&&)>& visit)
      : access_(access), channel_(access.channel()), table_(table), visit_(visit) {}

  PlanSummary run(std::string request) {
    try {
      wait_until_planned(receive(access_.call(endpoint::kPlan, std::move(request))));
      while (!parts_.empty()) {
        std::string body =
            body_of([&](JsonWriter& out) { out.member("plan-task", parts_.front()); });
        parts_.pop_front();
        receive(access_.call(endpoint::kFetchTasks, std::move(body)));
      }
    } catch (const Error&) {
      cancel();
      throw;
    }
    summary_.delete_files = std::ssize(deletes_);
    return summary_;
  }

 private:
  Call about_plan(std::string_view endpoint) {
    Call call = access_.call(endpoint);
    call.plan_id = id_;
    return call;
  }

  void wait_until_planned(std::string status) {
    const Runtime& runtime = channel_.runtime();
    constexpr std::string_view kTimeout = "rest-scan-planning.poll-timeout-ms";
    const int64_t timeout_ms = integer_property(channel_.properties(), kTimeout, 300'000);
    const int64_t began_ms = runtime.clock->now_ms();
    for (int64_t wait_ms = 10; status == "submitted";
         wait_ms = std::min<int64_t>(2 * wait_ms, 1000)) {
      if (runtime.clock->now_ms() - began_ms > timeout_ms) {
        fail(ErrorKind::Io, "the catalog has not planned the scan within '{}'", kTimeout);
      }
      runtime.clock->sleep(std::chrono::milliseconds(wait_ms));
      runtime.cancellation->check();
      status = receive(about_plan(endpoint::kFetchPlan));
    }
  }

  // Visits the reply's tasks, and returns its status.
  std::string receive(const Call& call) {
    const HttpResponse response = channel_.send(call);
    std::string status = "completed";
    std::vector<ScanTask> tasks;
    read_reply(call, response, [&](JsonStream& stream) {
      const Json json = stream.parse();
      if (call.endpoint != endpoint::kFetchTasks) status = json["status"].text();
      id_ = json.optional("plan-id", &Json::text).value_or(id_);
      parts_.append_range(json.optional_list("plan-tasks", &Json::text));
      access_.add(read_storage_credentials(json));
      tasks = read_tasks(json);
    });
    if (status != "completed" && status != "submitted") {
      const Failure failure = failure_of(response);
      fail(ErrorKind::Io, "the catalog did not plan the scan: {}",
           failure.type.empty() ? "it gives no reason" : failure.text);
    }
    for (ScanTask& task : tasks) {
      ++summary_.files;
      summary_.records += task.file.record_count;
      summary_.bytes += task.file.size_bytes;
      visit_(std::move(task));
    }
    return status;
  }

  std::vector<ScanTask> read_tasks(const Json& reply) {
    const auto deletes = reply.optional_list("delete-files", [&](const Json& json) {
      DataFile file = read_file(json);
      auto& shared = deletes_[{file.path, file.content_offset.value_or(-1)}];
      if (!shared) shared = std::make_shared<const DataFile>(std::move(file));
      return shared;
    });
    return reply.optional_list("file-scan-tasks", [&](const Json& json) {
      const auto referenced = [&](const Json& index) {
        if (index.int64() < 0 || index.int64() >= std::ssize(deletes)) {
          index.refuse("the index of a delete file");
        }
        return deletes[index.int64()];
      };
      return ScanTask{.file = read_file(json["data-file"]),
                      .deletes = json.optional_list("delete-file-references", referenced)};
    });
  }

  DataFile read_file(const Json& json) {
    const int32_t spec_id = json["spec-id"].int32();
    auto type = partition_types_.find(spec_id);
    if (type == partition_types_.end()) {
      type = partition_types_.emplace(spec_id, table_.partition_type(table_.spec(spec_id))).first;
    }
    return {.content = read_content(json["content"]),
            .path = json["file-path"].text(),
            .format = parse_file_format(json["file-format"].view()),
            .spec_id = spec_id,
            .partition = type->second.fields.empty()
                             ? Partition()
                             : read_partition(json["partition"], type->second),
            .record_count = json["record-count"].int64(),
            .size_bytes = json["file-size-in-bytes"].int64(),
            .key_metadata = from_optional_hex(json.find("key-metadata")),
            .split_offsets = json.optional_list("split-offsets", &Json::int64),
            .equality_ids = json.optional_list("equality-ids", &Json::int32),
            .sort_order_id = json.optional("sort-order-id", &Json::int32),
            .first_row_id = json.optional("first-row-id", &Json::int64),
            .referenced_data_file = json.optional("referenced-data-file", &Json::text),
            .content_offset = json.optional("content-offset", &Json::int64),
            .content_size_bytes = json.optional("content-size-in-bytes", &Json::int64)};
  }

  static std::optional<std::string> from_optional_hex(const Json* json) {
    return json != nullptr ? from_hex(json->view()) : std::nullopt;
  }

  void cancel() noexcept {
    try {
      if (id_.empty()) return;
      Call call = about_plan(endpoint::kCancelPlan);
      call.effect = Call::Effect::Optional;
      channel_.send(call);
    } catch (const std::exception&) {
      return;  // The server forgets it in time.
    }
  }

  TableAccess& access_;
  const Channel& channel_;
  const TableMetadata& table_;
  const std::function<void(ScanTask&&)>& visit_;
  std::string id_;
  std::deque<std::string> parts_;
  std::map<int32_t, Type> partition_types_;
  // By path and offset, so that tasks of different parts share them.
  std::map<std::pair<std::string, int64_t>, std::shared_ptr<const DataFile>> deletes_;
  PlanSummary summary_;
};

}  // namespace

PlanSummary plan_remotely(TableAccess& access, const TableMetadata& table, std::string request,
                          const std::function<void(ScanTask&&)>& visit) {
  return RemotePlan(access, table, visit).run(std::move(request));
}

}  // namespace bergy::rest
