#include "net/aws_credentials.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "net/aws_chain.h"
#include "net/aws_profile.h"
#include "net/host_settings.h"
#include "net/renewing.h"

namespace bergy {
namespace {

std::string setting(const Properties& properties, std::string_view service, std::string_view name) {
  const std::string own = text_property(properties, format_text("{}.{}", service, name));
  return own.empty() ? text_property(properties, format_text("client.{}", name)) : own;
}

// All three come from one prefix, so that keys never meet a stranger's session token.
std::optional<AwsCredentials> keys_in(const Properties& properties, std::string_view prefix) {
  const auto part = [&](std::string_view name) {
    return text_property(properties, format_text("{}.{}", prefix, name));
  };
  AwsCredentials keys{.access_key_id = part("access-key-id"),
                      .secret_access_key = part("secret-access-key"),
                      .session_token = part("session-token"),
                      .expires_at_ms = parse_integer(part("session-token-expires-at-ms"))};
  if (keys.access_key_id.empty() != keys.secret_access_key.empty()) {
    fail(ErrorKind::Usage, "set both {0}.access-key-id and {0}.secret-access-key, or neither",
         prefix);
  }
  if (keys.access_key_id.empty()) return std::nullopt;
  return keys;
}

std::optional<AssumeRoleRequest> role_in(const Properties& properties, std::string_view service,
                                         const AwsChainSettings& chain) {
  const auto java = [&](std::string_view name, std::string_view fallback) {
    return text_property(properties, format_text("client.assume-role.{}", name), fallback);
  };
  AssumeRoleRequest role{
      .role_arn = java("arn", setting(properties, service, "role-arn")),
      .session_name = java("session-name", setting(properties, service, "role-session-name")),
      .external_id = java("external-id", ""),
      .duration = std::chrono::seconds(
          integer_property(properties, "client.assume-role.timeout-sec", 3600)),
      .region = java("region", chain.region),
      .endpoint = chain.sts_endpoint};
  if (role.role_arn.empty()) return std::nullopt;
  if (role.session_name.empty()) role.session_name = "bergy";
  constexpr std::string_view kTags = "client.assume-role.tags.";
  for (const auto& [key, value] : properties) {
    if (key.starts_with(kTags)) role.tags[key.substr(kTags.size())] = value;
  }
  return role;
}

AwsCredentials fetch(const Properties& properties, std::string_view service,
                     const Runtime& runtime) {
  std::optional<AwsCredentials> keys = keys_in(properties, service);
  if (!keys) keys = keys_in(properties, "client");
  if (keys && !role_in(properties, service, {})) return *keys;

  const AwsChainSettings chain{.profile = setting(properties, service, "profile-name"),
                               .region = aws_region(properties, service).value_or("us-east-1"),
                               .sts_endpoint = aws_sts_endpoint(properties, service),
                               .http = aws_http_options(properties, service)};
  if (!keys) {
    const ErrorContext advice{
        .hint = format_text("Set {0}.access-key-id and {0}.secret-access-key, or AWS_PROFILE.",
                            service)};
    keys = with_context(advice, [&] { return find_aws_credentials(chain, runtime); });
  }
  const std::optional<AssumeRoleRequest> role = role_in(properties, service, chain);
  return role ? assume_role(HttpClient(chain.http), *keys, *role, runtime) : *keys;
}

class RenewingSource final : public AwsCredentialSource {
 public:
  RenewingSource(std::function<AwsCredentials()> fetch, std::shared_ptr<Clock> clock)
      : credentials_(std::move(fetch), std::move(clock)) {}

  AwsCredentials get() override { return credentials_.get(); }

  void forget(const AwsCredentials& refused) override {
    credentials_.forget_if([&](const AwsCredentials& held) {
      return held.access_key_id == refused.access_key_id &&
             held.session_token == refused.session_token;
    });
  }

 private:
  Renewing<AwsCredentials> credentials_;
};

}  // namespace

std::shared_ptr<AwsCredentialSource> make_aws_credentials(const Properties& properties,
                                                          std::string_view service,
                                                          const Runtime& runtime) {
  return std::make_shared<RenewingSource>([properties, service = std::string(service),
                                           runtime] { return fetch(properties, service, runtime); },
                                          runtime.clock);
}

std::optional<std::string> aws_region(const Properties& properties, std::string_view service) {
  std::string region = setting(properties, service, "region");
  if (region.empty()) region = text_property(properties, "client.assume-role.region");
  if (region.empty()) region = environment_variable("AWS_REGION");
  if (region.empty()) region = environment_variable("AWS_DEFAULT_REGION");
  if (region.empty()) {
    const std::string name = setting(properties, service, "profile-name");
    const auto profile = read_aws_profile(name.empty() ? default_aws_profile() : name);
    if (profile) region = text_property(*profile, "region");
  }
  return region.empty() ? std::nullopt : std::optional(region);
}

std::optional<std::string> aws_endpoint_override(std::string_view service) {
  std::string endpoint = environment_variable("AWS_ENDPOINT_URL_" + to_upper(service));
  if (endpoint.empty()) endpoint = environment_variable("AWS_ENDPOINT_URL");
  return endpoint.empty() ? std::nullopt : std::optional(endpoint);
}

std::string aws_endpoint(std::string_view service, std::string_view region) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; };
  if (region.empty() || !std::ranges::all_of(region, is_plain)) {
    fail(ErrorKind::Usage, "'{}' is not an AWS region", region);
  }
  return format_text("https://{}.{}.amazonaws.com{}", service, region,
                     region.starts_with("cn-") ? ".cn" : "");
}

// A store that is not AWS's has its own STS, which must not be mistaken for Amazon's.
std::string aws_sts_endpoint(const Properties& properties, std::string_view service) {
  std::string endpoint = setting(properties, service, "sts-endpoint");
  if (!endpoint.empty() || service != "s3" || aws_endpoint_override("sts")) return endpoint;
  endpoint = text_property(properties, "s3.endpoint", aws_endpoint_override("s3").value_or(""));
  return endpoint.contains(".amazonaws.com") ? "" : endpoint;
}

HttpOptions aws_http_options(const Properties& properties, std::string_view service) {
  const std::string ca_file = setting(properties, service, "ca-file");
  return {.ca_file = ca_file.empty() ? environment_variable("AWS_CA_BUNDLE") : ca_file};
}

}  // namespace bergy
