#include "catalog/sql/database_address.h"

#include "base/error.h"
#include "net/url.h"

namespace bergy {

std::string kind_of_uri(std::string_view uri) {
  if (uri.starts_with("jdbc:")) uri.remove_prefix(5);
  if (!uri.contains(':')) return "";
  return to_lower(uri.substr(0, uri.find_first_of(":+")));
}

DatabaseAddress DatabaseAddress::parse(std::string_view uri, const Properties& properties) {
  const size_t start = uri.find("://");
  if (start == std::string_view::npos) {
    fail(ErrorKind::Usage, "the catalog's URI must be {}://HOST[:PORT]/DATABASE", kind_of_uri(uri));
  }
  uri.remove_prefix(start + 3);
  const std::string_view query = uri.substr(std::min(uri.find('?'), uri.size()));
  uri.remove_suffix(query.size());

  DatabaseAddress address;
  if (const size_t at = uri.rfind('@'); at != std::string_view::npos) {
    const std::string_view user = uri.substr(0, std::min(at, uri.find(':')));
    address.settings["user"] = percent_decode(user);
    if (user.size() < at) {
      address.settings["password"] = percent_decode(uri.substr(0, at).substr(user.size() + 1));
    }
    uri.remove_prefix(at + 1);
  }
  address.hosts = uri.substr(0, uri.find('/'));
  if (uri.contains('/')) address.database = percent_decode(uri.substr(uri.find('/') + 1));
  for (const std::string& host : split(address.hosts, ',')) {
    const std::string port = split_host(host).second;
    // What stands there may be the start of a password with a bare '?' in it.
    if (port.empty() || (parse_integer(port) > 0 && parse_integer(port) <= 65'535)) continue;
    throw Error(ErrorKind::Usage, "the catalog's URI has no valid port",
                {.hint = "Percent-encode the password, or give it as jdbc.password."});
  }
  if (!query.empty()) {
    for (const auto& [key, value] : decode_query(query.substr(1)))
      address.settings[to_lower(key)] = value;
  }
  constexpr std::string_view kPrefix = "jdbc.";
  for (const auto& [key, value] : properties) {
    if (key.starts_with(kPrefix)) address.settings[to_lower(key.substr(kPrefix.size()))] = value;
  }
  return address;
}

std::pair<std::string, std::string> split_host(std::string_view host_and_port) {
  const size_t colon = host_and_port.find(':', host_and_port.rfind(']') + 1);
  std::string host(host_and_port.substr(0, colon));
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  return {host,
          colon == std::string_view::npos ? "" : std::string(host_and_port.substr(colon + 1))};
}

}  // namespace bergy
