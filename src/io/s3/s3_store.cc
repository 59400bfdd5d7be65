#include "io/s3/s3_store.h"

#include <algorithm>

#include "base/base64.h"
#include "io/s3/s3_client.h"
#include "net/crypto.h"
#include "net/message.h"
#include "net/page_tokens.h"
#include "net/url.h"

namespace bergy {
namespace {

constexpr std::string_view kWriteIdHeader = "x-amz-meta-bergy-write-id";
constexpr int64_t kMinPartBytes = int64_t{5} << 20;
constexpr int64_t kMaxPartBytes = int64_t{1} << 30;
constexpr int64_t kMaxRemovals = 1000;

// A customer's key goes with every request that touches the object's bytes.
HttpHeaders customer_key_headers(const Properties& properties) {
  if (to_lower(text_property(properties, "s3.sse.type")) != "custom") return {};
  const std::string key = from_base64(text_property(properties, "s3.sse.key")).value_or("");
  if (key.size() != 32) {
    fail(ErrorKind::Usage, "with s3.sse.type=custom, s3.sse.key must be 32 bytes in base64");
  }
  return {{"x-amz-server-side-encryption-customer-algorithm", "AES256"},
          {"x-amz-server-side-encryption-customer-key", to_base64(key)},
          {"x-amz-server-side-encryption-customer-key-md5",
           text_property(properties, "s3.sse.md5", to_base64(md5(key)))}};
}

void add_encryption(const Properties& properties, HttpHeaders& headers) {
  const std::string type = to_lower(text_property(properties, "s3.sse.type", "none"));
  if (type == "none" || type == "custom") return;
  if (type == "s3") return headers.set("x-amz-server-side-encryption", "AES256");
  if (type != "kms" && type != "dsse-kms") {
    fail(ErrorKind::Usage, "'s3.sse.type' must be none, s3, kms, dsse-kms or custom, not '{}'",
         type);
  }
  headers.set("x-amz-server-side-encryption", type == "kms" ? "aws:kms" : "aws:kms:dsse");
  const std::string key = text_property(properties, "s3.sse.key");
  if (!key.empty()) headers.set("x-amz-server-side-encryption-aws-kms-key-id", key);
}

HttpHeaders new_object_headers(const Properties& properties) {
  HttpHeaders headers = customer_key_headers(properties);
  headers.set("Content-Type", "application/octet-stream");
  add_encryption(properties, headers);
  if (const std::string acl = text_property(properties, "s3.acl"); !acl.empty()) {
    headers.set("x-amz-acl", acl);
  }
  if (const std::string tier = text_property(properties, "s3.write.storage-class"); !tier.empty()) {
    headers.set("x-amz-storage-class", tier);
  }
  constexpr std::string_view kTags = "s3.write.tags.";
  QueryParameters tags;
  for (const auto& [key, value] : properties) {
    if (key.starts_with(kTags)) tags.emplace_back(key.substr(kTags.size()), value);
  }
  if (!tags.empty()) headers.set("x-amz-tagging", encode_query(tags));
  return headers;
}

int64_t bounded_property(const Properties& properties, std::string_view key, int64_t fallback,
                         int64_t least, int64_t most) {
  const int64_t value = integer_property(properties, key, fallback);
  if (value < least || value > most) {
    fail(ErrorKind::Usage, "'{}' must lie between {} and {}, not {}", key, least, most, value);
  }
  return value;
}

std::string key_in(const Message& listing, const Message& element) {
  if (listing["EncodingType"].text != "url") return element.text;
  std::string key = element.text;
  std::ranges::replace(key, '+', ' ');
  return percent_decode(key);
}

class S3Store final : public ObjectStore {
 public:
  S3Store(const Properties& properties, const StorageAccess& access)
      : client_(properties, access),
        key_headers_(customer_key_headers(properties)),
        new_object_headers_(new_object_headers(properties)),
        sends_checksums_(boolean_property(properties, "s3.checksum-enabled", false)),
        puts_conditionally_(boolean_property(properties, "s3.conditional-put", true)),
        deletes_(boolean_property(properties, "s3.delete-enabled", true)) {
    traits_.refuses_to_replace = puts_conditionally_;
    traits_.part_bytes = bounded_property(properties, "s3.multipart.part-size-bytes",
                                          traits_.part_bytes, kMinPartBytes, kMaxPartBytes);
    traits_.removals_per_call = static_cast<size_t>(
        bounded_property(properties, "s3.delete.batch-size", kMaxRemovals, 1, kMaxRemovals));
  }

  StoreTraits traits() const override { return traits_; }

  Fetched get(const std::string& location, ByteRange range, const Runtime& runtime) override {
    S3Request request{.location = location, .headers = key_headers_};
    request.headers.set("Range", range_header(range));
    StoreReply reply = client_.send(request, runtime);
    if (reply.status == 416) return fetched_past_end(*this, location, runtime);
    if (!reply.ok()) client_.fail_to("read", location, reply);
    return fetched_from(std::move(reply), range, location, "ETag");
  }

  std::optional<ObjectStatus> status(const std::string& location, const Runtime& runtime) override {
    if (parse_object_name(location).key.empty()) return std::nullopt;
    const StoreReply reply =
        client_.send({.method = "HEAD", .location = location, .headers = key_headers_}, runtime);
    if (reply.status == 404) return std::nullopt;
    if (!reply.ok()) client_.fail_to("look for", location, reply);
    return ObjectStatus{
        .size = size_in_reply(reply.headers.find("Content-Length").value_or(""), location),
        .write_id = reply.headers.find(kWriteIdHeader).value_or("")};
  }

  std::optional<std::vector<std::string>> folders_in(const std::string& prefix, bool is_probe,
                                                     const Runtime& runtime) override {
    const std::string folder = parse_object_name(prefix).key;
    QueryParameters query{
        {"list-type", "2"}, {"prefix", folder}, {"encoding-type", "url"}, {"delimiter", "/"}};
    std::vector<std::string> names;
    bool exists = false;
    PageTokens tokens(prefix);
    while (true) {
      const Message result =
          ask("list", {.location = prefix, .is_for_bucket = true, .query = encode_query(query)},
              "ListBucketResult", runtime);
      for (const Message& entry : result.children) {
        exists = exists || entry.name == "Contents" || entry.name == "CommonPrefixes";
        const std::string key = key_in(result, entry["Prefix"]);
        if (key.size() > folder.size()) names.push_back(split(key.substr(folder.size()), '/')[0]);
      }
      if (is_probe || result["IsTruncated"].text != "true") break;
      tokens.follow(result["NextContinuationToken"].text);
      query.resize(4);
      query.emplace_back("continuation-token", result["NextContinuationToken"].text);
    }
    return exists ? std::optional(names) : std::nullopt;
  }

  ListedPage list(const std::string& prefix, const std::string& continuation,
                  const Runtime& runtime) override {
    const std::string folder = parse_object_name(prefix).key;
    QueryParameters query{{"list-type", "2"}, {"prefix", folder}, {"encoding-type", "url"}};
    if (!continuation.empty()) query.emplace_back("continuation-token", continuation);
    const Message result =
        ask("list", {.location = prefix, .is_for_bucket = true, .query = encode_query(query)},
            "ListBucketResult", runtime);
    ListedPage page;
    for (const Message& entry : result.children) {
      if (entry.name != "Contents") continue;
      const std::string key = key_in(result, entry["Key"]);
      // Hadoop marks a folder with an empty object.
      if (key.ends_with('/') || !key.starts_with(folder)) continue;
      const std::string location = prefix + key.substr(folder.size());
      page.files.emplace_back(location, size_in_reply(entry["Size"].text, location),
                              time_in_reply(entry["LastModified"].text, location));
    }
    if (result["IsTruncated"].text == "true") {
      page.continuations.push_back(result["NextContinuationToken"].text);
    }
    return page;
  }

  void remove(std::span<const std::string> locations, const Runtime& runtime) override {
    if (!deletes_) return;
    if (locations.size() > 1) return remove_in_bulk(locations, runtime);
    const StoreReply reply = client_.send({.method = "DELETE", .location = locations[0]}, runtime);
    if (!reply.ok() && s3_error_code(reply) != "NoSuchKey") {
      client_.fail_to("remove", locations[0], reply);
    }
  }

  void put(const Upload& upload, const std::string& bytes, const Runtime& runtime) override {
    S3Request request = creating("PUT", upload);
    forbid_replacing(request);
    send_bytes(std::move(request), bytes, runtime);
  }

  std::string begin_parts(const Upload& upload, const Runtime& runtime) override {
    S3Request request = creating("POST", upload);
    request.query = "uploads";
    return ask("write", request, "InitiateMultipartUploadResult", runtime)["UploadId"].text;
  }

  std::string put_part(const Upload& upload, const Part& part, const Runtime& runtime) override {
    S3Request request = continuing("PUT", upload);
    request.query = format_text("partNumber={}&{}", part.number, request.query);
    return send_bytes(std::move(request), part.bytes, runtime).headers.find("ETag").value_or("");
  }

  void finish_parts(const Upload& upload, std::span<const std::string> receipts,
                    const Runtime& runtime) override {
    S3Request request = continuing("POST", upload);
    forbid_replacing(request);
    request.headers.set("Content-Type", "application/xml");
    request.body = "<CompleteMultipartUpload>";
    for (size_t i = 0; i < receipts.size(); ++i) {
      request.body += format_text("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", i + 1,
                                  escape_xml(receipts[i]));
    }
    request.body += "</CompleteMultipartUpload>";
    ask("write", request, "CompleteMultipartUploadResult", runtime);
  }

  void abort_parts(const Upload& upload, const Runtime& runtime) override {
    S3Request request = continuing("DELETE", upload);
    request.headers = {};
    client_.send(request, runtime);
  }

 private:
  // For a request whose answer is an XML document of that name.
  Message ask(std::string_view action, const S3Request& request, std::string_view answer,
              const Runtime& runtime) {
    const StoreReply reply = client_.send(request, runtime);
    std::optional<Message> result = reply.ok() ? parse_xml(reply.body) : std::nullopt;
    if (!result || result->name != answer) client_.fail_to(action, request.location, reply);
    return *std::move(result);
  }

  S3Request creating(std::string method, const Upload& upload) const {
    S3Request request{
        .method = std::move(method), .location = upload.location, .headers = new_object_headers_};
    request.headers.set(kWriteIdHeader, upload.write_id);
    return request;
  }

  S3Request continuing(std::string method, const Upload& upload) const {
    return {.method = std::move(method),
            .location = upload.location,
            .query = encode_query({{"uploadId", upload.session}}),
            .headers = key_headers_};
  }

  void forbid_replacing(S3Request& request) const {
    if (puts_conditionally_) request.headers.set("If-None-Match", "*");
  }

  StoreReply send_bytes(S3Request request, const std::string& bytes, const Runtime& runtime) {
    if (sends_checksums_) request.headers.set("Content-MD5", to_base64(md5(bytes)));
    request.body = bytes;
    StoreReply reply = client_.send(request, runtime);
    if (!reply.ok()) client_.fail_to("write", request.location, reply);
    return reply;
  }

  void remove_in_bulk(std::span<const std::string> locations, const Runtime& runtime) {
    S3Request request{.method = "POST",
                      .location = locations[0],
                      .is_for_bucket = true,
                      .query = "delete",
                      .body = "<Delete><Quiet>true</Quiet>"};
    for (const std::string& location : locations) {
      request.body += format_text("<Object><Key>{}</Key></Object>",
                                  escape_xml(parse_object_name(location).key));
    }
    request.body += "</Delete>";
    request.headers = {{"Content-Type", "application/xml"},
                       {"Content-MD5", to_base64(md5(request.body))}};
    // The request succeeds, and lists the keys that it did not remove.
    std::optional<Error> failure;
    for (const Message& entry : ask("remove", request, "DeleteResult", runtime).children) {
      if (entry.name != "Error" || (failure && entry["Code"].text == "AccessDenied")) continue;
      const auto left = std::ranges::find(
          locations, entry["Key"].text,
          [](const std::string& location) { return parse_object_name(location).key; });
      try {
        if (left == locations.end()) {
          fail(ErrorKind::Io, "cannot remove {}: {}", excerpt_of(entry["Key"].text),
               excerpt_of(entry["Code"].text));
        }
        // Alone, it is retried and its failure explained.
        remove({left, 1}, runtime);
      } catch (const Error& error) {
        if (!failure) failure = error;
      }
    }
    if (failure) throw Error(*failure);
  }

  S3Client client_;
  StoreTraits traits_;
  HttpHeaders key_headers_;
  HttpHeaders new_object_headers_;
  bool sends_checksums_;
  bool puts_conditionally_;
  bool deletes_;
};

}  // namespace

std::shared_ptr<ObjectStore> make_s3_store(const Properties& properties,
                                           const StorageAccess& access) {
  return std::make_shared<S3Store>(properties, access);
}

}  // namespace bergy
