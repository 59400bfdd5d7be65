#include "catalog/hive/metastore_client.h"

#include "catalog/sql/database_address.h"
#include "net/host_settings.h"
#include "net/message.h"

namespace bergy::hive {
namespace {

// A lock's heartbeat must always find a connection.
constexpr size_t kMostConnections = 1024;

std::vector<std::string> addresses_in(const Properties& properties) {
  constexpr std::string_view kScheme = "thrift://";
  std::vector<std::string> addresses;
  for (const std::string& uri : split(text_property(properties, "uri"), ',')) {
    const std::string_view text = trim(uri);
    if (!text.starts_with(kScheme) || text == kScheme || text.contains('@')) {
      fail(ErrorKind::Usage, "a Hive catalog's uri must be thrift://HOST:PORT");
    }
    addresses.push_back(split(text.substr(kScheme.size()), '/')[0]);
  }
  return addresses;
}

}  // namespace

MetastoreClient::MetastoreClient(const Properties& properties)
    : addresses_(addresses_in(properties)),
      timeout_(integer_property(properties, "hive.timeout-ms", 120'000)),
      connections_(kMostConnections, [] { return std::make_unique<Connection>(); }) {
  if (boolean_property(properties, "hive.kerberos-authentication", false)) {
    fail(ErrorKind::Unsupported, "a Hive Metastore that asks for Kerberos is not supported");
  }
  const std::vector<std::string> identity = split(text_property(properties, "ugi"), ':');
  user_ = identity.empty() ? "" : identity.front();
  if (identity.size() > 1) group_ = identity[1];
  for (const char* variable : {"HADOOP_USER_NAME", "USER"}) {
    if (user_.empty()) user_ = environment_variable(variable);
  }
  if (user_.empty()) user_ = "bergy";
}

void MetastoreClient::connect(Connection& connection) const {
  std::string failures;
  for (const std::string& address : addresses_) {
    const auto [host, port] = split_host(address);
    try {
      connection.emplace(host, port.empty() ? "9083" : port, timeout_);
      const thrift::Value groups = thrift::list_of(
          thrift::Kind::String, std::vector(group_.empty() ? 0 : 1, thrift::text(group_)));
      send_call(*connection, "set_ugi", thrift::struct_of({{1, thrift::text(user_)}, {2, groups}}));
      thrift::receive_reply(*connection);
      return;
    } catch (const Error& error) {
      connection.reset();
      failures += format_text("{} {}: {}", failures.empty() ? "" : ";", address, error.message());
    }
  }
  throw Error(
      ErrorKind::Io, "cannot reach the Hive Metastore at" + failures,
      {.hint = "Check the catalog's uri. It must speak plain Thrift, without SASL or TLS."});
}

thrift::Value MetastoreClient::send(const Call& call) {
  const ErrorKind unclear = call.changes ? ErrorKind::CommitUnknown : ErrorKind::Io;
  const auto connection = connections_.lease();
  thrift::Value result;
  for (bool may_repeat = !call.changes; !result; may_repeat = false) {
    if (!*connection || !(*connection)->is_idle()) connect(*connection);
    try {
      send_call(connection->value(), call.method, call.arguments);
      result = thrift::receive_reply(connection->value());
    } catch (const Error& error) {
      connection->reset();
      const bool is_lacking = error.kind() == ErrorKind::Unsupported;
      if (may_repeat && !is_lacking) continue;
      fail(is_lacking ? error.kind() : unclear, "the Hive Metastore failed in {}: {}", call.method,
           error.message());
    }
  }
  if (result.items.empty() || result[0]) return result[0];
  const thrift::Value& exception = result.items.front();
  const auto place = static_cast<size_t>(exception.id - 1);
  fail(place < call.exceptions.size() ? call.exceptions[place] : unclear,
       "the Hive Metastore refused {}: {}", call.method, excerpt_of(exception[1].text));
}

std::optional<thrift::Value> MetastoreClient::find(const Call& call) {
  try {
    return send(call);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound) throw;
    return std::nullopt;
  }
}

}  // namespace bergy::hive
