#include "io/azure/azure_store.h"

#include "base/base64.h"
#include "io/azure/azure_account.h"
#include "io/remote/store_client.h"
#include "net/cloud_token.h"
#include "net/crypto.h"
#include "net/message.h"
#include "net/renewing.h"
#include "net/url.h"
#include "net/wire_time.h"

namespace bergy {
namespace {

constexpr std::string_view kApiVersion = "2021-12-02";
constexpr std::string_view kWriteIdHeader = "x-ms-meta-bergywriteid";
constexpr std::string_view kCheckCredentials =
    "Check adls.account-key, adls.sas-token or adls.token; for a public container, set "
    "adls.anon=true.";

struct BlobRequest {
  std::string method = "GET";
  bool is_for_container = false;
  QueryParameters query;
  HttpHeaders headers;
  std::string body;
};

std::string error_code(const HttpResponse& reply) {
  return reply.headers.find("x-ms-error-code").value_or("");
}

class AzureStore final : public ObjectStore {
 public:
  AzureStore(const Properties& properties, const StorageAccess& access)
      : properties_(properties),
        client_(properties, "adls", "the account in the location, and adls.connection-string"),
        given_token_(text_property(properties, "adls.token")),
        is_anonymous_(boolean_property(properties, "adls.anon", false)),
        found_token_(
            [this, clock = access.runtime.clock] {
              return find_azure_token(properties_, client_.http(), {.clock = clock});
            },
            access.runtime.clock) {}

  StoreTraits traits() const override { return {}; }

  Fetched get(const std::string& location, ByteRange range, const Runtime& runtime) override {
    StoreReply reply = send(location, {.headers = {{"x-ms-range", range_header(range)}}}, runtime);
    if (reply.status == 416) return fetched_past_end(*this, location, runtime);
    if (!reply.ok()) fail_to("read", location, reply);
    return fetched_from(std::move(reply), range, location, "ETag");
  }

  std::optional<ObjectStatus> status(const std::string& location, const Runtime& runtime) override {
    if (parse_object_name(location).key.empty()) return std::nullopt;
    const StoreReply reply = send(location, {.method = "HEAD"}, runtime);
    if (reply.status == 404) return std::nullopt;
    if (!reply.ok()) fail_to("look for", location, reply);
    // In an account with a hierarchy, a folder is a blob with this mark.
    if (reply.headers.find("x-ms-meta-hdi_isfolder") == "true") return std::nullopt;
    return ObjectStatus{size_in_reply(reply.headers.find("Content-Length").value_or(""), location),
                        reply.headers.find(kWriteIdHeader).value_or("")};
  }

  ListedPage list(const std::string& prefix, const std::string& continuation,
                  const Runtime& runtime) override {
    const std::string folder = parse_object_name(prefix).key;
    BlobRequest request{
        .is_for_container = true,
        .query = {{"restype", "container"}, {"comp", "list"}, {"include", "metadata"}}};
    if (!folder.empty()) request.query.emplace_back("prefix", folder);
    if (!continuation.empty()) request.query.emplace_back("marker", continuation);
    const StoreReply reply = send(prefix, std::move(request), runtime);
    const Message result = parse_xml(reply.body).value_or(Message{});
    if (!reply.ok() || result.name != "EnumerationResults") fail_to("list", prefix, reply);
    ListedPage page;
    for (const Message& blob : result["Blobs"].children) {
      const std::string& key = blob["Name"].text;
      if (key.ends_with('/') || !key.starts_with(folder) ||
          blob["Metadata"]["hdi_isfolder"].text == "true")
        continue;
      const std::string location = prefix + key.substr(folder.size());
      page.files.emplace_back(location,
                              size_in_reply(blob["Properties"]["Content-Length"].text, location),
                              time_in_reply(blob["Properties"]["Last-Modified"].text, location));
    }
    if (const std::string& next = result["NextMarker"].text; !next.empty())
      page.continuations = {next};
    return page;
  }

  void remove(std::span<const std::string> locations, const Runtime& runtime) override {
    const StoreReply reply = send(locations.front(), {.method = "DELETE"}, runtime);
    if (!reply.ok() && error_code(reply) != "BlobNotFound")
      fail_to("remove", locations.front(), reply);
  }

  void put(const Upload& upload, const std::string& bytes, const Runtime& runtime) override {
    create(upload, {.headers = {{"x-ms-blob-type", "BlockBlob"}}, .body = bytes}, runtime);
  }

  std::string begin_parts(const Upload& /*upload*/, const Runtime& /*runtime*/) override {
    return "";
  }

  std::string put_part(const Upload& upload, const Part& part, const Runtime& runtime) override {
    // Rivals stage their blocks under one name, so an id must be the writer's own.
    std::string id = to_base64(format_text("{}{:07}", upload.write_id, part.number));
    const StoreReply reply =
        send(upload.location,
             {.method = "PUT", .query = {{"comp", "block"}, {"blockid", id}}, .body = part.bytes},
             runtime);
    if (!reply.ok()) fail_to("write", upload.location, reply);
    return id;
  }

  void finish_parts(const Upload& upload, std::span<const std::string> receipts,
                    const Runtime& runtime) override {
    std::string blocks = R"(<?xml version="1.0" encoding="utf-8"?><BlockList>)";
    for (const std::string& id : receipts) blocks += format_text("<Latest>{}</Latest>", id);
    create(upload, {.query = {{"comp", "blocklist"}}, .body = blocks + "</BlockList>"}, runtime);
  }

  // Azure has no such request. It drops blocks that stay uncommitted for a week.
  void abort_parts(const Upload& /*upload*/, const Runtime& /*runtime*/) override {}

 private:
  void create(const Upload& upload, BlobRequest request, const Runtime& runtime) {
    request.method = "PUT";
    request.headers.set("If-None-Match", "*");
    request.headers.set(kWriteIdHeader, upload.write_id);
    const StoreReply reply = send(upload.location, std::move(request), runtime);
    if (!reply.ok()) fail_to("write", upload.location, reply);
  }

  StoreReply send(const std::string& location, BlobRequest request, const Runtime& runtime) {
    const AzureBlob blob = find_azure_blob(properties_, location);
    std::string url = blob.container_url;
    if (!request.is_for_container) {
      if (blob.key.empty())
        fail(ErrorKind::InvalidArgument, "{} is a container, not a file", location);
      url += "/" + percent_encode_path(blob.key);
    }
    url = with_query(url, request.query);
    if (!blob.sas_token.empty()) url += (request.query.empty() ? "?" : "&") + blob.sas_token;
    request.headers.set("x-ms-version", kApiVersion);
    if (request.method == "PUT") request.headers.set("Content-Type", "application/octet-stream");

    const auto authorize = [&](HttpRequest& attempt) {
      attempt.headers.set("x-ms-date", format_http_time(runtime.clock->now_ms()));
      if (!blob.shared_key.empty()) return sign_with_shared_key(attempt, blob);
      if (!blob.sas_token.empty() || is_anonymous_) return;
      const std::string token = with_context(
          {.file = location, .hint = std::string(kCheckCredentials)},
          [&] { return given_token_.empty() ? found_token_.get().value : given_token_; });
      attempt.headers.set("Authorization", "Bearer " + token);
    };
    return client_.send({request.method, url, std::move(request.headers), std::move(request.body)},
                        runtime, authorize);
  }

  [[noreturn]] void fail_to(std::string_view action, const std::string& location,
                            const StoreReply& reply) const {
    StoreRefusal refusal{.code = error_code(reply),
                         .message = parse_xml(reply.body).value_or(Message{})["Message"].text};
    if (refusal.code == "BlobNotFound") refusal.kind = ErrorKind::NotFound;
    if (refusal.code == "ContainerNotFound")
      refusal.hint = "Create the container, or check the account.";
    if (refusal.code == "BlobAlreadyExists" || refusal.code == "ConditionNotMet")
      refusal.kind = ErrorKind::AlreadyExists;
    if (refusal.code == "AuthenticationFailed") refusal.kind = ErrorKind::Unauthenticated;
    if (reply.status == 401 || reply.status == 403) refusal.hint = kCheckCredentials;
    client_.fail_to(action, location, reply, refusal);
  }

  Properties properties_;
  StoreClient client_;
  std::string given_token_;
  bool is_anonymous_;
  Renewing<CloudToken> found_token_;
};

}  // namespace

std::shared_ptr<ObjectStore> make_azure_store(const Properties& properties,
                                              const StorageAccess& access) {
  return std::make_shared<AzureStore>(properties, access);
}

}  // namespace bergy
