#pragma once

#include <cstdint>
#include <string>

#include "net/aws_credentials.h"
#include "net/http_client.h"

namespace bergy {

struct SigV4Scope {
  std::string region;
  // "s3", "glue", "execute-api". For all but "s3" the path is tidied and encoded a second time.
  std::string service;
};

// Signs with AWS Signature Version 4: sets `Authorization`, `Host`, `X-Amz-Date` and, with a
// session, `X-Amz-Security-Token`. Covers every header that `request` has, and may be called again
// for a retry. An `X-Amz-Content-SHA256` header, such as "UNSIGNED-PAYLOAD", stands for the body;
// for "s3" a missing one is added.
void sign_v4(HttpRequest& request, const AwsCredentials& credentials, const SigV4Scope& scope,
             int64_t now_ms);

}  // namespace bergy
