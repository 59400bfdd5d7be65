#pragma once

#include <map>
#include <mutex>
#include <string>

#include "io/remote/store_client.h"
#include "io/storage_access.h"
#include "net/aws_credentials.h"

namespace bergy {

struct S3Request {
  std::string method = "GET";
  std::string location;
  // Addressed to the location's bucket rather than to its key.
  bool is_for_bucket = false;
  std::string query;
  HttpHeaders headers;
  std::string body;
};

// Addresses, signs and sends requests, and explains S3's refusals.
class S3Client {
 public:
  S3Client(const Properties& properties, const StorageAccess& access);

  // Follows a bucket to its region, and looks for credentials again when they have expired. An
  // error in the body of a 200, which S3 sends once it has begun to answer, becomes a 500.
  StoreReply send(const S3Request& request, const Runtime& runtime);

  [[noreturn]] void fail_to(std::string_view action, const std::string& location,
                            const StoreReply& reply) const;

 private:
  std::string region_of(const std::string& bucket);
  bool learn_region(const std::string& bucket, const std::string& tried, const HttpResponse& reply);
  std::string url_of(const S3Request& request, const ObjectName& name,
                     const std::string& region) const;
  StoreReply send_to(const std::string& region, const S3Request& request, const ObjectName& name,
                     const Runtime& runtime, AwsCredentials& used);

  StoreClient client_;
  std::string endpoint_;  // Empty for AWS.
  std::string region_;
  bool uses_path_style_;
  bool uses_dual_stack_;
  bool uses_acceleration_;
  // At most one of the two. With neither, requests are anonymous.
  std::shared_ptr<AwsCredentialSource> credentials_;
  decltype(StorageAccess::sign_s3_request) remote_signer_;

  std::mutex mutex_;
  std::map<std::string, std::string> bucket_regions_;
};

// The code in S3's error reply, or "".
std::string s3_error_code(const HttpResponse& reply);

}  // namespace bergy
