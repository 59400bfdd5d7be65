// One-instant reads: see catalog/rest/extensions.h.

#include "base/base64.h"
#include "net/crypto.h"
#include "server/routes/handlers.h"
#include "server/routes/messages.h"

namespace bergy::server {
namespace {

constexpr size_t kSealBytes = 32;

std::string seal_of(const Call& call, const Identifier& table, std::string_view version) {
  return hmac_sha256(call.services.pin_key, to_string(table).append(1, '\0').append(version));
}

}  // namespace

Response pin_tables(const Call& call) {
  const PinnedTables pinned = call.services.catalog.pin_tables();
  std::vector<size_t> readable;
  for (size_t i = 0; i < pinned.names.size(); ++i) {
    if (call.may(Privilege::Read, Object::of_table(pinned.names[i]))) readable.push_back(i);
  }
  return object_response([&](JsonWriter& out) {
    out.key("tables").array(readable, [&](JsonWriter&, size_t i) {
      const Identifier& table = pinned.names[i];
      const std::string& version = pinned.versions[i];
      out.object([&] {
        out.member("namespace", table.levels);
        out.member("name", table.name);
        out.member("pin", to_base64_url(seal_of(call, table, version) + version));
      });
    });
  });
}

LoadedTable load_pinned(const Call& call, std::string_view pin) {
  const std::string bytes = from_base64(pin).value_or("");
  if (bytes.size() > kSealBytes) {
    const std::string version = bytes.substr(kSealBytes);
    if (equal_secrets(seal_of(call, call.name, version), bytes.substr(0, kSealBytes))) {
      return call.services.catalog.load_table_version(call.name, version);
    }
  }
  fail(ErrorKind::InvalidArgument, "this server did not give that pin for '{}'",
       to_string(call.name));
}

}  // namespace bergy::server
