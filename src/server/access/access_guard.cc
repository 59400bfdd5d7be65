#include "server/access/access_guard.h"

#include "server/access/folders.h"
#include "server/refusal.h"
#include "server/route.h"

namespace bergy::server {

AccessGuard::AccessGuard(Accounts& accounts, SignIn& sign_in, Claims& claims, const Log& log,
                         const std::string& audit_file)
    : accounts_(accounts), sign_in_(sign_in), claims_(claims), log_(log) {
  if (!audit_file.empty()) audit_.emplace(audit_file);
}

Caller AccessGuard::authenticate(const Call& call) {
  return sign_in_.caller_of(call.request, call.route.privilege == Privilege::Public);
}

bool AccessGuard::allows(const Caller& caller, const Need& need) {
  return caller.rights && caller.rights->allow(need);
}

void AccessGuard::record(const Call& call, const Response& response) {
  if (!audit_ || !call.route.path.starts_with("/v1/")) return;
  std::vector<std::string> needs;
  for (const Need& need : call.needs) {
    needs.push_back(format_text("{} {}", to_string(need.privilege), to_string(need.object)));
  }
  const bool failed = response.status >= 400;
  audit_->write(failed ? LogLevel::Warning : LogLevel::Info, call.route.operation,
                {{"principal", call.caller.name},
                 {"peer", call.request.peer},
                 {"path", call.request.path()},
                 {"needs", join(needs, ", ")},
                 {"note", call.note},
                 {"status", response.status},
                 {"error", failed ? error_message_of(response) : ""}});
}

void AccessGuard::renamed(const Object& from, const Object& to) {
  follow(from, [&] {
    accounts_.move_grants(from, to);
    claims_.renamed(from.name, to.name);
  });
}

void AccessGuard::dropped(const Object& object) {
  follow(object, [&] {
    accounts_.move_grants(object, std::nullopt);
    if (object.is_entry()) claims_.dropped(object.name);
  });
}

// The catalog has changed by now, which is what the response must say.
void AccessGuard::follow(const Object& object, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    log_.write(LogLevel::Error, "grants left behind",
               {{"object", to_string(object)}, {"error", error.what()}});
  }
}

template <typename Metadata>
void AccessGuard::vet(const Identifier& name, const Metadata* base, const Metadata& next) {
  const Occupant occupant = Occupant::of(name, next);
  claims_.claim(occupant, base == nullptr ? Claims::Stage::New : Claims::Stage::Existing);
  if (base == nullptr || Occupant::of(name, *base).locations == occupant.locations) return;
  try {
    claims_.claim(Occupant::of(name, *base));
  } catch (const Error& error) {
    // A table may move away from where it is not allowed.
    if (error.kind() != ErrorKind::Forbidden) throw;
  }
}

void AccessGuard::vet_table(const Identifier& name, const TableMetadata* base,
                            const TableMetadata& next) {
  vet(name, base, next);
}

void AccessGuard::vet_staged_table(const Identifier& name, const TableMetadata& table) {
  claims_.claim(Occupant::of(name, table), Claims::Stage::Staged);
}

void AccessGuard::vet_view(const Identifier& name, const ViewMetadata* base,
                           const ViewMetadata& next) {
  vet(name, base, next);
}

void AccessGuard::vet_namespace(const Namespace& /*name*/, const Properties& properties) {
  const std::string location = text_property(properties, "location");
  if (!location.empty()) claims_.check_is_in_roots(location);
}

void AccessGuard::vet_metadata_file(const Identifier& name, const std::string& location) {
  claims_.check_file(name, location);
}

void AccessGuard::vet_registration(const std::string& location, const Occupant& occupant) {
  Addresses addresses;
  std::vector<std::string> folders;
  for (const std::string& own : occupant.locations) {
    check_location(own);
    folders.push_back(resolve_folder(addresses, own));
  }
  if (!lies_in(addresses, location, folders)) {
    throw Error(ErrorKind::Forbidden,
                format_text("'{}' lies outside the location that it records", location),
                {.hint = "Register a copied table after rewrite_table_path has moved its paths."});
  }
  claims_.claim(occupant, Claims::Stage::New);
}

std::shared_ptr<FileIO> AccessGuard::confine(std::shared_ptr<FileIO> io, const Identifier& name,
                                             const TableMetadata& table) {
  return confine_to(std::move(io), [this, occupant = Occupant::of(name, table)] {
    return claims_.claim(occupant);
  });
}

}  // namespace bergy::server
