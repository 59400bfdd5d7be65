#pragma once

#include <string>
#include <vector>

#include "net/http_client.h"

namespace bergy::server {

// What one caller may do in S3 for one table.
class S3Scope {
 public:
  // Of `folders`, spelled as in folders.h, those in other stores are left out.
  S3Scope(std::span<const std::string> folders, bool may_write);

  bool is_empty() const { return prefixes_.empty(); }
  bool may_write() const { return may_write_; }

  // A session policy that allows this much. `kms_key` is the ARN of the key that objects are
  // encrypted with, or empty.
  std::string to_policy(std::string_view partition, std::string_view kms_key) const;

  // Throws `Forbidden` unless `request` keeps within the scope. `endpoint` is the store's, or empty
  // for AWS. Whatever is not known to be harmless is refused.
  void check(const HttpRequest& request, const std::string& endpoint) const;

 private:
  struct Prefix {
    std::string bucket;
    std::string key;
  };

  void check_key(const std::string& bucket, std::string_view key) const;
  void check_bulk_delete(const std::string& bucket, const std::string& body) const;

  std::vector<Prefix> prefixes_;
  bool may_write_;
};

}  // namespace bergy::server
