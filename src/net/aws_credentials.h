#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/properties.h"
#include "base/runtime.h"
#include "net/http_client.h"

namespace bergy {

struct AwsCredentials {
  std::string access_key_id;
  std::string secret_access_key;
  std::string session_token;
  std::optional<int64_t> expires_at_ms;
};

// Looks nothing up until it is asked. Safe to call from any thread.
class AwsCredentialSource {
 public:
  virtual ~AwsCredentialSource() = default;
  // Cheap, so call it for every request: it renews credentials shortly before they expire.
  // Throws `Unauthenticated`, naming the places it looked in.
  virtual AwsCredentials get() = 0;
  // Says that a service refused these as expired, so that `get` looks again.
  virtual void forget(const AwsCredentials& refused) = 0;
};

// Below, `service` is the prefix of a service's properties: "s3", "glue" or "rest". A setting is
// read as `SERVICE.NAME`, then as `client.NAME`.

// The keys in the properties (`access-key-id`, `secret-access-key`, `session-token`); or else the
// environment, a web identity, the profile (`profile-name`), the container, the instance. With
// `client.assume-role.arn` or `role-arn`, those only serve to assume that role.
std::shared_ptr<AwsCredentialSource> make_aws_credentials(const Properties& properties,
                                                          std::string_view service,
                                                          const Runtime& runtime = {});

// From `region`, `client.assume-role.region`, the environment or the profile.
std::optional<std::string> aws_region(const Properties& properties, std::string_view service);

// `AWS_ENDPOINT_URL_SERVICE` or `AWS_ENDPOINT_URL`, if set. `service` is AWS's name: "s3", "sts".
std::optional<std::string> aws_endpoint_override(std::string_view service);
// "https://SERVICE.REGION.amazonaws.com". Throws `Usage` if `region` cannot be part of a host name.
std::string aws_endpoint(std::string_view service, std::string_view region);

// Where the service's roles are assumed, or empty for AWS's own STS; and how to call it.
std::string aws_sts_endpoint(const Properties& properties, std::string_view service);
HttpOptions aws_http_options(const Properties& properties, std::string_view service);

struct AssumeRoleRequest {
  std::string role_arn;
  std::string session_name = "bergy";
  std::string external_id;
  // A policy in JSON that narrows what the role may do.
  std::string session_policy;
  std::chrono::seconds duration{3600};
  Properties tags;
  std::string region = "us-east-1";
  // Empty means AWS's own, for the region. MinIO answers at its S3 endpoint.
  std::string endpoint;
};

// One call to STS, retried while it fails in passing. Throws `Unauthenticated`, `Forbidden` or
// `Io`.
AwsCredentials assume_role(const HttpClient& http, const AwsCredentials& caller,
                           const AssumeRoleRequest& request, const Runtime& runtime = {});

}  // namespace bergy
