#pragma once

#include <string>

#include "net/aws_credentials.h"

namespace bergy {

struct AwsChainSettings {
  // A profile that is named here is the only place looked in.
  std::string profile;
  // For STS.
  std::string region;
  std::string sts_endpoint;
  HttpOptions http;
};

// Looks where AWS's own tools look, in their order. Throws `Unauthenticated`.
AwsCredentials find_aws_credentials(const AwsChainSettings& settings, const Runtime& runtime);

// Trades an OpenID Connect token for a role's credentials.
AwsCredentials assume_role_with_web_identity(const HttpClient& http, const std::string& token,
                                             const AssumeRoleRequest& request,
                                             const Runtime& runtime);

}  // namespace bergy
