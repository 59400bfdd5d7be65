#include "io/azure/azure_account.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/base64.h"
#include "io/remote/store_client.h"
#include "net/crypto.h"
#include "net/host_settings.h"
#include "net/url.h"

namespace bergy {
namespace {

constexpr auto kAzureDomains =
    std::to_array<std::string_view>({".core.windows.net", ".core.usgovcloudapi.net",
                                     ".core.chinacloudapi.cn", ".fabric.microsoft.com"});

// "AccountName=a;AccountKey=k", with the names in lower case.
Properties parse_connection_string(std::string_view text) {
  Properties parts;
  for (const std::string& part : split(text, ';')) {
    const size_t equals = part.find('=');
    if (equals != std::string::npos)
      parts[to_lower(trim(part.substr(0, equals)))] = part.substr(equals + 1);
  }
  return parts;
}

// The settings that concern one account.
class AccountSettings {
 public:
  AccountSettings(const Properties& properties, std::string host)
      : properties_(properties),
        host_(std::move(host)),
        connection_(parse_connection_string(text_property(properties, "adls.connection-string"))),
        configured_(first_of({text_property(properties, "adls.auth.shared-key.account.name"),
                              text_property(properties, "adls.account-name"),
                              text_property(connection_, "accountname"),
                              environment_variable("AZURE_STORAGE_ACCOUNT_NAME")})),
        account_(host_.empty() ? configured_ : host_.substr(0, host_.find('.'))) {
    if (!is_configured_account()) connection_.clear();
  }

  const std::string& account() const { return account_; }

  std::string endpoint(const std::string& location) const {
    if (const std::string own = for_account("adls.connection-string"); !own.empty()) {
      return checked_endpoint(own, "adls.connection-string.HOST");
    }
    if (connection_.contains("blobendpoint")) {
      return checked_endpoint(connection_.at("blobendpoint"), "adls.connection-string");
    }
    const std::string scheme = text_property(properties_, "adls.blob-storage-scheme", "https");
    if (const std::string authority = text_property(properties_, "adls.blob-storage-authority");
        !authority.empty()) {
      return checked_endpoint(authority.starts_with('.')
                                  ? format_text("{}://{}{}", scheme, account_, authority)
                                  : format_text("{}://{}/{}", scheme, authority, account_),
                              "adls.blob-storage-authority");
    }
    if (const std::string host = general("adls.account-host"); !host.empty()) {
      return checked_endpoint(host, "adls.account-host");
    }
    if (!host_.contains('.')) {
      const std::string domain = text_property(connection_, "endpointsuffix", "core.windows.net");
      return checked_endpoint(format_text("{}.blob.{}", account_, domain),
                              "adls.connection-string");
    }
    if (std::ranges::none_of(kAzureDomains,
                             [&](std::string_view domain) { return host_.ends_with(domain); })) {
      throw Error(
          ErrorKind::InvalidArgument, format_text("'{}' is not a host of Azure Storage", host_),
          {.file = location,
           .hint = format_text("To use it, set adls.connection-string.{} to its URL.", host_)});
    }
    std::string host = host_;
    if (const size_t dfs = host.find(".dfs."); dfs != std::string::npos)
      host.replace(dfs, 5, ".blob.");
    return "https://" + host;
  }

  std::string sas_token() const {
    const std::string url = for_account("adls.connection-string");
    std::string token =
        first_of({url.contains('?') ? url.substr(url.find('?')) : "", for_account("adls.sas-token"),
                  general("adls.sas-token"), text_property(connection_, "sharedaccesssignature")});
    if (token.starts_with('?')) token.erase(0, 1);
    return token;
  }

  std::string shared_key() const {
    const std::string text = first_of(
        {general("adls.auth.shared-key.account.key"), general("adls.account-key"),
         text_property(connection_, "accountkey"),
         is_configured_account() ? environment_variable("AZURE_STORAGE_ACCOUNT_KEY") : ""});
    const std::optional<std::string> key = from_base64(text);
    if (!key)
      fail(ErrorKind::Usage, "the key of the Azure account '{}' is not in base64", account_);
    return *key;
  }

 private:
  static std::string first_of(std::initializer_list<std::string> choices) {
    const auto* given =
        std::ranges::find_if_not(choices, [](const std::string& text) { return text.empty(); });
    return given == choices.end() ? "" : *given;
  }

  bool is_configured_account() const { return configured_.empty() || configured_ == account_; }

  // A setting that does not say which account it is for.
  std::string general(std::string_view name) const {
    return is_configured_account() ? text_property(properties_, name) : "";
  }

  // Catalogs name an account by its host, and older ones by its name.
  std::string for_account(std::string_view name) const {
    const auto under = [&](const std::string& suffix) {
      return text_property(properties_, format_text("{}.{}", name, suffix));
    };
    return first_of({under(host_), under(account_),
                     host_.contains('.') ? "" : under(account_ + ".dfs.core.windows.net")});
  }

  const Properties& properties_;
  std::string host_;  // Empty if the location has only a container.
  Properties connection_;
  std::string configured_;
  std::string account_;
};

}  // namespace

AzureBlob find_azure_blob(const Properties& properties, const std::string& location) {
  ObjectName name = parse_object_name(location);
  const size_t at = name.authority.find('@');
  const std::string container = name.authority.substr(0, at);
  const std::string host = at == std::string::npos ? "" : name.authority.substr(at + 1);
  check_name(container, "-$", location);
  if (at != std::string::npos) check_name(host, ".-", location);
  refuse_dot_segments(name.key, location);

  const AccountSettings settings(properties, host);
  if (settings.account().empty()) {
    throw Error(
        ErrorKind::Usage, format_text("{} names no storage account", location),
        {.hint = "Write CONTAINER@ACCOUNT.dfs.core.windows.net, or set adls.account-name."});
  }
  AzureBlob blob{.account = settings.account(),
                 .container_url = format_text("{}/{}", settings.endpoint(location), container),
                 .key = std::move(name.key),
                 .sas_token = settings.sas_token()};
  if (blob.sas_token.empty()) blob.shared_key = settings.shared_key();
  return blob;
}

void sign_with_shared_key(HttpRequest& request, const AzureBlob& blob) {
  HttpHeaders signed_headers = request.headers;
  if (!request.body.empty())
    signed_headers.set("Content-Length", std::to_string(request.body.size()));
  std::string text = request.method + '\n';
  for (const char* name :
       {"Content-Encoding", "Content-Language", "Content-Length", "Content-MD5", "Content-Type",
        "Date", "If-Modified-Since", "If-Match", "If-None-Match", "If-Unmodified-Since", "Range"}) {
    text += signed_headers.find(name).value_or("") + '\n';
  }
  std::map<std::string, std::string> sorted;
  for (const auto& [name, value] : request.headers) {
    if (name.starts_with("x-ms-")) sorted[name] = value;
  }
  for (const auto& [name, value] : sorted) text += format_text("{}:{}\n", name, value);

  const Url url = Url::parse(request.url);
  text += format_text("/{}{}", blob.account, url.path);
  QueryParameters query = decode_query(url.query);
  std::ranges::sort(query);
  for (const auto& [name, value] : query) text += format_text("\n{}:{}", name, value);
  request.headers.set("Authorization", format_text("SharedKey {}:{}", blob.account,
                                                   to_base64(hmac_sha256(blob.shared_key, text))));
}

}  // namespace bergy
