#pragma once

#include <memory>

#include "catalog/rest/table_access.h"
#include "catalog/table_service.h"
#include "format/json_writer.h"

namespace bergy::rest {

// One version of a table, as far as its catalog plans its scans and takes reports of them.
class RemoteTable final : public TableService {
 public:
  RemoteTable(std::shared_ptr<TableAccess> access, TableMetadataPtr metadata)
      : access_(std::move(access)), metadata_(std::move(metadata)) {}

  bool plans(const Snapshot& snapshot) const override;
  PlanSummary plan(const Snapshot& snapshot, const Filter& filter,
                   const std::function<void(ScanTask&&)>& visit) override;
  void report_scan(const Snapshot& snapshot, const Schema& projection, const PlanSummary& summary,
                   std::chrono::milliseconds took) noexcept override;
  void report_commit(int64_t snapshot_id, std::chrono::milliseconds took) noexcept;

 private:
  void report(std::string_view type,
              const std::function<void(JsonWriter&)>& write_members) noexcept;

  std::shared_ptr<TableAccess> access_;
  TableMetadataPtr metadata_;
};

}  // namespace bergy::rest
