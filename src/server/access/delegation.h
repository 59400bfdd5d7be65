#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "net/aws_credentials.h"
#include "server/access/claims.h"
#include "server/access/s3_scope.h"
#include "server/call.h"
#include "server/options.h"

namespace bergy::server {

// Lets callers into S3 for one table at a time, as far as their grants go: by temporary
// credentials, or by signing each of their requests. Safe to call from any thread.
class Delegation {
 public:
  // `storage` has the server's own S3 properties.
  Delegation(const DelegationOptions& options, Properties storage, Claims& claims, Runtime runtime);

  // Members for a response that describes `table`, as the call's X-Iceberg-Access-Delegation asks.
  UnknownFields access_to(const Call& call, const Identifier& name, const TableMetadata& table);

  // For the table that the call names, which may be a staged one.
  Response credentials(const Call& call);
  Response sign(const Call& call);

 private:
  S3Scope scope_of(const Call& call);
  Properties vend(const Call& call, const S3Scope& scope);
  AwsCredentials session_for(const Call& call, const S3Scope& scope);
  Properties client_settings() const;

  DelegationOptions options_;
  Properties storage_;
  Claims& claims_;
  Runtime runtime_;
  std::string endpoint_;  // Empty for AWS.
  std::string region_;
  std::shared_ptr<AwsCredentialSource> own_;

  struct Session {
    AwsCredentials credentials;
    int64_t renew_at_ms = 0;
  };
  std::mutex mutex_;
  // By caller and policy.
  std::map<std::pair<std::string, std::string>, Session> sessions_;
};

}  // namespace bergy::server
