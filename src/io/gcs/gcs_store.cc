#include "io/gcs/gcs_store.h"

#include "base/base64.h"
#include "io/remote/store_client.h"
#include "net/cloud_token.h"
#include "net/crypto.h"
#include "net/message.h"
#include "net/renewing.h"
#include "net/url.h"

namespace bergy {
namespace {

constexpr std::string_view kWriteIdKey = "bergy-write-id";
constexpr int kResumeIncomplete = 308;
constexpr std::string_view kCheckCredentials =
    "Set gcs.oauth2.token or GOOGLE_APPLICATION_CREDENTIALS; for a public bucket, "
    "gcs.no-auth=true.";

HttpHeaders key_headers(const Properties& properties, std::string_view setting) {
  const std::string text = text_property(properties, setting);
  if (text.empty()) return {};
  const std::string key = from_base64(text).value_or("");
  if (key.size() != 32) fail(ErrorKind::Usage, "'{}' must be 32 bytes in base64", setting);
  return {{"x-goog-encryption-algorithm", "AES256"},
          {"x-goog-encryption-key", to_base64(key)},
          {"x-goog-encryption-key-sha256", to_base64(sha256(key))}};
}

std::string description_of(const Upload& upload) {
  return format_text(R"({{"name":{},"metadata":{{"{}":"{}"}}}})",
                     quote_json(parse_object_name(upload.location).key), kWriteIdKey,
                     upload.write_id);
}

// How many bytes a resumable upload has, by its reply of 308.
int64_t bytes_kept(const StoreReply& reply, const std::string& location) {
  const std::optional<std::string> range = reply.headers.find("Range");
  return range ? size_in_reply(range->substr(range->find('-') + 1), location) + 1 : 0;
}

class GcsStore final : public ObjectStore {
 public:
  GcsStore(const Properties& properties, const StorageAccess& access)
      : client_(properties, "gcs", "gcs.service.host"),
        endpoint_(checked_endpoint(
            text_property(properties, "gcs.service.host", "https://storage.googleapis.com"),
            "gcs.service.host")),
        payer_(text_property(properties, "gcs.user-project")),
        given_token_(text_property(properties, "gcs.oauth2.token")),
        is_anonymous_(boolean_property(properties, "gcs.no-auth", false)),
        reading_headers_(key_headers(properties, "gcs.decryption-key")),
        writing_headers_(key_headers(properties, "gcs.encryption-key")),
        found_token_(
            [this, clock = access.runtime.clock] {
              return find_google_token(client_.http(), {.clock = clock});
            },
            access.runtime.clock) {
    if (payer_.empty() && boolean_property(properties, "gcs.requester-pays", false)) {
      payer_ = text_property(properties, "gcs.project-id");
    }
    if (given_token_.empty() && properties.contains("gcs.impersonate.service-account")) {
      throw Error(ErrorKind::Unsupported, "gcs.impersonate.service-account is not supported",
                  {.hint = "Give that account's token in gcs.oauth2.token."});
    }
  }

  StoreTraits traits() const override { return {.takes_parts_in_order = true}; }

  Fetched get(const std::string& location, ByteRange range, const Runtime& runtime) override {
    HttpRequest request{.url = object_url("/download", location) + "?alt=media",
                        .headers = reading_headers_};
    request.headers.set("Range", range_header(range));
    StoreReply reply = send(std::move(request), location, runtime);
    if (reply.status == 416) return fetched_past_end(*this, location, runtime);
    if (!reply.ok()) fail_to("read", location, reply);
    return fetched_from(std::move(reply), range, location, "x-goog-generation");
  }

  std::optional<ObjectStatus> status(const std::string& location, const Runtime& runtime) override {
    if (parse_object_name(location).key.empty()) return std::nullopt;
    const StoreReply reply = send({.url = object_url("", location)}, location, runtime);
    if (reply.status == 404) return std::nullopt;
    const Message object = answer_in(reply, "look for", location);
    return ObjectStatus{size_in_reply(object["size"].text, location),
                        object["metadata"][kWriteIdKey].text};
  }

  ListedPage list(const std::string& prefix, const std::string& continuation,
                  const Runtime& runtime) override {
    const std::string folder = parse_object_name(prefix).key;
    QueryParameters query{{"prefix", folder}, {"fields", "nextPageToken,items(name,size,updated)"}};
    if (!continuation.empty()) query.emplace_back("pageToken", continuation);
    const Message result = answer_in(
        send({.url = with_query(objects_url("", prefix), query)}, prefix, runtime), "list", prefix);
    ListedPage page;
    for (const Message& object : result["items"].children) {
      const std::string& key = object["name"].text;
      if (key.ends_with('/') || !key.starts_with(folder)) continue;
      const std::string location = prefix + key.substr(folder.size());
      page.files.emplace_back(location, size_in_reply(object["size"].text, location),
                              time_in_reply(object["updated"].text, location));
    }
    if (const std::string& next = result["nextPageToken"].text; !next.empty())
      page.continuations = {next};
    return page;
  }

  void remove(std::span<const std::string> locations, const Runtime& runtime) override {
    const std::string& location = locations.front();
    const StoreReply reply =
        send({.method = "DELETE", .url = object_url("", location)}, location, runtime);
    if (!reply.ok() && reply.status != 404) fail_to("remove", location, reply);
  }

  void put(const Upload& upload, const std::string& bytes, const Runtime& runtime) override {
    // The id is random, so the bytes do not hold it.
    const std::string boundary = "bergy" + upload.write_id;
    HttpRequest request = creating(upload, "multipart", "multipart/related; boundary=" + boundary);
    request.body = format_text(
        "--{0}\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n{1}\r\n"
        "--{0}\r\nContent-Type: application/octet-stream\r\n\r\n{2}\r\n--{0}--",
        boundary, description_of(upload), bytes);
    answer_in(send(std::move(request), upload.location, runtime), "write", upload.location);
  }

  std::string begin_parts(const Upload& upload, const Runtime& runtime) override {
    HttpRequest request = creating(upload, "resumable", "application/json; charset=UTF-8");
    request.body = description_of(upload);
    const StoreReply reply = send(std::move(request), upload.location, runtime);
    // Only the id is taken, so that the token goes to no other host than the configured one.
    const std::string session = reply.headers.find("Location").value_or("");
    for (const auto& [name, value] : decode_query(session.substr(session.find('?') + 1))) {
      if (reply.ok() && name == "upload_id") return value;
    }
    fail_to("write", upload.location, reply);
  }

  std::string put_part(const Upload& upload, const Part& part, const Runtime& runtime) override {
    const int64_t end = part.offset + std::ssize(part.bytes);
    // The store may keep only the start of what it is sent.
    for (int64_t from = part.offset; from < end;) {
      const StoreReply reply = send_rest(upload, part, from, runtime);
      if (reply.ok() && part.is_last) break;
      const int64_t kept =
          reply.status == kResumeIncomplete ? bytes_kept(reply, upload.location) : 0;
      if (kept <= from || (part.is_last && kept >= end)) fail_to("write", upload.location, reply);
      from = kept;
    }
    return "";
  }

  // The last part has made the file.
  void finish_parts(const Upload& /*upload*/, std::span<const std::string> /*receipts*/,
                    const Runtime& /*runtime*/) override {}

  void abort_parts(const Upload& upload, const Runtime& runtime) override {
    send({.method = "DELETE", .url = session_url(upload)}, upload.location, runtime);
  }

 private:
  std::string objects_url(std::string_view api, const std::string& location) const {
    const std::string bucket = parse_object_name(location).authority;
    check_name(bucket, ".-_", location);
    return format_text("{}{}/storage/v1/b/{}/o", endpoint_, api, bucket);
  }

  std::string object_url(std::string_view api, const std::string& location) const {
    const std::string key = parse_object_name(location).key;
    if (key.empty() || key == "." || key == "..") {
      fail(ErrorKind::InvalidArgument, "{} is a bucket, not a file", location);
    }
    return format_text("{}/{}", objects_url(api, location), percent_encode(key));
  }

  std::string session_url(const Upload& upload) const {
    return with_query(objects_url("/upload", upload.location),
                      {{"uploadType", "resumable"}, {"upload_id", upload.session}});
  }

  HttpRequest creating(const Upload& upload, const std::string& kind,
                       const std::string& content_type) const {
    HttpRequest request{.method = "POST",
                        .url = with_query(objects_url("/upload", upload.location),
                                          {{"uploadType", kind},
                                           {"name", parse_object_name(upload.location).key},
                                           {"ifGenerationMatch", "0"}}),
                        .headers = writing_headers_};
    request.headers.set("Content-Type", content_type);
    return request;
  }

  // After a failure, asks how far the upload got before it sends anything again.
  StoreReply send_rest(const Upload& upload, const Part& part, int64_t from,
                       const Runtime& runtime) {
    const int64_t end = part.offset + std::ssize(part.bytes);
    const std::string range =
        format_text("bytes {}-{}/{}", from, end - 1, part.is_last ? std::to_string(end) : "*");
    const auto attempt = [&]() -> HttpResponse {
      HttpRequest request{"PUT", session_url(upload), writing_headers_,
                          part.bytes.substr(from - part.offset)};
      request.headers.set("Content-Range", range);
      StoreReply reply = send(std::move(request), upload.location, runtime, never_retry);
      if (!is_transient(reply)) return reply;
      StoreReply progress = send({"PUT", session_url(upload), {{"Content-Range", "bytes */*"}}},
                                 upload.location, runtime);
      const bool has_moved =
          progress.status == kResumeIncomplete && bytes_kept(progress, upload.location) > from;
      return progress.ok() || has_moved ? progress : reply;
    };
    return {with_retries(client_.retries(), runtime, attempt), Url::parse(endpoint_).origin()};
  }

  StoreReply send(HttpRequest request, const std::string& location, const Runtime& runtime,
                  bool (*should_retry)(const HttpResponse&) = is_transient) {
    if (!payer_.empty()) request.url = with_query(request.url, {{"userProject", payer_}});
    const auto authorize = [&](HttpRequest& attempt) {
      if (is_anonymous_) return;
      const std::string token = with_context(
          {.file = location, .hint = std::string(kCheckCredentials)},
          [&] { return given_token_.empty() ? found_token_.get().value : given_token_; });
      attempt.headers.set("Authorization", "Bearer " + token);
    };
    return client_.send(std::move(request), runtime, authorize, should_retry);
  }

  Message answer_in(const StoreReply& reply, std::string_view action,
                    const std::string& location) const {
    std::optional<Message> answer = reply.ok() ? parse_json_message(reply.body) : std::nullopt;
    if (!answer) fail_to(action, location, reply);
    return *std::move(answer);
  }

  [[noreturn]] void fail_to(std::string_view action, const std::string& location,
                            const StoreReply& reply) const {
    const std::optional<Message> body = parse_json_message(reply.body);
    StoreRefusal refusal{.message = body ? (*body)["error"]["message"].text : ""};
    if (reply.status == 401) refusal.hint = kCheckCredentials;
    if (reply.status == 403)
      refusal.hint = "Check what the credentials may do in this bucket, and gcs.user-project.";
    if (reply.status == 412)
      refusal = {.message = "it already exists", .kind = ErrorKind::AlreadyExists};
    if (reply.status == 404 && action == "read" && !reply.body.contains("bucket does not exist")) {
      refusal.kind = ErrorKind::NotFound;
    } else if (reply.status == 404) {
      refusal.hint = "Create the bucket, or check gcs.service.host.";
    }
    client_.fail_to(action, location, reply, refusal);
  }

  StoreClient client_;
  std::string endpoint_;
  std::string payer_;
  std::string given_token_;
  bool is_anonymous_;
  HttpHeaders reading_headers_;
  HttpHeaders writing_headers_;
  Renewing<CloudToken> found_token_;
};

}  // namespace

std::shared_ptr<ObjectStore> make_gcs_store(const Properties& properties,
                                            const StorageAccess& access) {
  return std::make_shared<GcsStore>(properties, access);
}

}  // namespace bergy
