#pragma once

#include <optional>

#include "server/access/accounts.h"
#include "server/access/claims.h"
#include "server/access/sign_in.h"
#include "server/guard.h"
#include "server/log.h"

namespace bergy::server {

// The guard of a real server.
class AccessGuard final : public Guard {
 public:
  // `audit_file` may be empty.
  AccessGuard(Accounts& accounts, SignIn& sign_in, Claims& claims, const Log& log,
              const std::string& audit_file);

  Caller authenticate(const Call& call) override;
  bool allows(const Caller& caller, const Need& need) override;
  void record(const Call& call, const Response& response) override;

  void renamed(const Object& from, const Object& to) override;
  void dropped(const Object& object) override;

  void vet_table(const Identifier& name, const TableMetadata* base,
                 const TableMetadata& next) override;
  void vet_staged_table(const Identifier& name, const TableMetadata& table) override;
  void vet_view(const Identifier& name, const ViewMetadata* base,
                const ViewMetadata& next) override;
  void vet_namespace(const Namespace& name, const Properties& properties) override;
  void vet_metadata_file(const Identifier& name, const std::string& location) override;
  void vet_registration(const std::string& location, const Occupant& occupant) override;

  std::shared_ptr<FileIO> confine(std::shared_ptr<FileIO> io, const Identifier& name,
                                  const TableMetadata& table) override;

 private:
  template <typename Metadata>
  void vet(const Identifier& name, const Metadata* base, const Metadata& next);
  void follow(const Object& object, const std::function<void()>& work);

  Accounts& accounts_;
  SignIn& sign_in_;
  Claims& claims_;
  const Log& log_;
  std::optional<Log> audit_;
};

}  // namespace bergy::server
