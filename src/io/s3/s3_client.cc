#include "io/s3/s3_client.h"

#include <algorithm>
#include <array>

#include "net/host_settings.h"
#include "net/message.h"
#include "net/sigv4.h"
#include "net/url.h"

namespace bergy {
namespace {

struct KnownCode {
  std::string_view code;
  ErrorKind kind;
  std::string_view hint;
};

constexpr std::string_view kCheckKeys =
    "Check s3.access-key-id, s3.secret-access-key and s3.session-token, or the AWS profile.";
constexpr std::string_view kCheckRights = "Check what the credentials may do in this bucket.";
constexpr std::string_view kCheckRegion = "Check s3.region.";

constexpr auto kKnownCodes = std::to_array<KnownCode>({
    {"NoSuchKey", ErrorKind::NotFound, ""},
    {"PreconditionFailed", ErrorKind::AlreadyExists, ""},
    // Not `NotFound`, which would pass for a file that was cleaned up.
    {"NoSuchBucket", ErrorKind::Io,
     "Create the bucket, or check s3.endpoint and s3.path-style-access."},
    {"AccessDenied", ErrorKind::Forbidden, kCheckRights},
    {"InvalidAccessKeyId", ErrorKind::Unauthenticated, kCheckKeys},
    {"SignatureDoesNotMatch", ErrorKind::Unauthenticated, kCheckKeys},
    {"InvalidToken", ErrorKind::Unauthenticated, kCheckKeys},
    {"InvalidTokenId", ErrorKind::Unauthenticated, kCheckKeys},
    {"ExpiredToken", ErrorKind::Unauthenticated, "The session has expired: get new credentials."},
    {"RequestTimeTooSkewed", ErrorKind::Unauthenticated, "Set this machine's clock."},
    {"AuthorizationHeaderMalformed", ErrorKind::Io, kCheckRegion},
    {"PermanentRedirect", ErrorKind::Io, kCheckRegion},
    {"InvalidObjectState", ErrorKind::Io, "Restore the object from its archive."},
});

Message error_in(const HttpResponse& reply) {
  const std::optional<Message> body = parse_xml(reply.body);
  return body && body->name == "Error" ? *body : Message{};
}

bool is_late_error(const std::string& method, const HttpResponse& reply) {
  return method == "POST" && reply.ok() && !s3_error_code(reply).empty();
}

bool should_retry(const std::string& method, const HttpResponse& reply) {
  if (reply.ok() && method != "POST") return false;
  const std::string code = s3_error_code(reply);
  return is_transient(reply) || code == "RequestTimeout" || code == "ConditionalRequestConflict" ||
         code == "OperationAborted" || code == "InternalError" || code == "SlowDown" ||
         code == "IncompleteBody";
}

// A dot would fall outside the endpoint's wildcard certificate.
bool suits_a_host_name(std::string_view bucket, bool uses_tls) {
  return std::ranges::all_of(bucket, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || (c == '.' && !uses_tls);
  });
}

bool is_address(const Url& url) {
  const std::string host = url.host();
  return host.starts_with('[') || host.find_first_not_of("0123456789.") == std::string::npos;
}

}  // namespace

std::string s3_error_code(const HttpResponse& reply) { return error_in(reply)["Code"].text; }

S3Client::S3Client(const Properties& properties, const StorageAccess& access)
    : client_(properties, "s3", "s3.endpoint", environment_variable("AWS_CA_BUNDLE")),
      endpoint_(text_property(properties, "s3.endpoint", aws_endpoint_override("s3").value_or(""))),
      region_(aws_region(properties, "s3").value_or("us-east-1")),
      uses_path_style_(boolean_property(
          properties, "s3.path-style-access",
          !boolean_property(properties, "s3.force-virtual-addressing", endpoint_.empty()))),
      uses_dual_stack_(boolean_property(properties, "s3.dualstack-enabled", false)),
      uses_acceleration_(boolean_property(properties, "s3.acceleration-enabled", false)) {
  if (!endpoint_.empty()) endpoint_ = checked_endpoint(endpoint_, "s3.endpoint");
  if (boolean_property(properties, "s3.remote-signing-enabled", false) ||
      text_property(properties, "s3.signer") == "S3V4RestSigner") {
    if (!access.sign_s3_request) {
      fail(ErrorKind::Usage, "s3.remote-signing-enabled needs a REST catalog to do the signing");
    }
    remote_signer_ = access.sign_s3_request;
  } else if (!boolean_property(properties, "s3.anonymous", false)) {
    // Cleanup after a cancellation needs credentials too.
    credentials_ = make_aws_credentials(
        properties, "s3", {.clock = access.runtime.clock, .random = access.runtime.random});
  }
}

StoreReply S3Client::send(const S3Request& request, const Runtime& runtime) {
  const ObjectName name = parse_object_name(request.location);
  check_name(name.authority, ".-_", request.location);
  // Without a key, the request would be about the bucket itself.
  if (name.key.empty() && !request.is_for_bucket) {
    fail(ErrorKind::InvalidArgument, "{} is a bucket, not a file", request.location);
  }
  const std::string region = region_of(name.authority);
  AwsCredentials used;
  StoreReply reply = send_to(region, request, name, runtime, used);
  if (reply.ok()) return reply;
  if (learn_region(name.authority, region, reply)) {
    reply = send_to(region_of(name.authority), request, name, runtime, used);
  }
  if (!used.session_token.empty() && (reply.status == 400 || reply.status == 403) &&
      s3_error_code(reply) != "AccessDenied") {
    credentials_->forget(used);
    if (credentials_->get().session_token != used.session_token) {
      reply = send_to(region_of(name.authority), request, name, runtime, used);
    }
  }
  return reply;
}

StoreReply S3Client::send_to(const std::string& region, const S3Request& request,
                             const ObjectName& name, const Runtime& runtime, AwsCredentials& used) {
  const auto authorize = [&](HttpRequest& http) {
    // TLS guards the body already, and hashing it would cost more than sending it.
    if (remote_signer_ || http.url.starts_with("https:")) {
      http.headers.set("X-Amz-Content-SHA256", "UNSIGNED-PAYLOAD");
    }
    if (remote_signer_) return remote_signer_(http, region, request.location);
    if (!credentials_) return;
    used = with_context({.file = request.location}, [&] { return credentials_->get(); });
    sign_v4(http, used, {.region = region, .service = "s3"}, runtime.clock->now_ms());
  };
  StoreReply reply = client_.send(
      {request.method, url_of(request, name, region), request.headers, request.body}, runtime,
      authorize, [&](const HttpResponse& last) { return should_retry(request.method, last); });
  if (is_late_error(request.method, reply)) reply.status = 500;
  return reply;
}

std::string S3Client::url_of(const S3Request& request, const ObjectName& name,
                             const std::string& region) const {
  std::string url = endpoint_;
  if (url.empty() && uses_acceleration_) {
    url =
        format_text("https://s3-accelerate{}.amazonaws.com", uses_dual_stack_ ? ".dualstack" : "");
  } else if (url.empty()) {
    url = aws_endpoint(uses_dual_stack_ ? "s3.dualstack" : "s3", region);
  }
  const std::string& bucket = name.authority;
  const std::string path = request.is_for_bucket ? "" : "/" + percent_encode_path(name.key);
  if (uses_path_style_ || !suits_a_host_name(bucket, url.starts_with("https:")) ||
      is_address(Url::parse(url))) {
    url += format_text("/{}{}", bucket, path);
  } else {
    url.insert(url.find("//") + 2, bucket + ".");
    url += path.empty() ? "/" : path;
  }
  return request.query.empty() ? url : format_text("{}?{}", url, request.query);
}

std::string S3Client::region_of(const std::string& bucket) {
  const std::scoped_lock lock(mutex_);
  const auto known = bucket_regions_.find(bucket);
  return known == bucket_regions_.end() ? region_ : known->second;
}

bool S3Client::learn_region(const std::string& bucket, const std::string& tried,
                            const HttpResponse& reply) {
  if (reply.status != 301 && reply.status != 307 && reply.status != 400) return false;
  const std::string region =
      reply.headers.find("x-amz-bucket-region").value_or(error_in(reply)["Region"].text);
  if (region.empty() || region == tried) return false;
  const std::scoped_lock lock(mutex_);
  bucket_regions_[bucket] = region;
  return true;
}

void S3Client::fail_to(std::string_view action, const std::string& location,
                       const StoreReply& reply) const {
  const Message error = error_in(reply);
  StoreRefusal refusal{.code = error["Code"].text, .message = error["Message"].text};
  const auto* known = std::ranges::find(kKnownCodes, refusal.code, &KnownCode::code);
  if (known != kKnownCodes.end()) {
    refusal.kind = known->kind;
    refusal.hint = known->hint;
  } else if (to_lower(refusal.message).contains("encrypt") || refusal.code.starts_with("KMS")) {
    refusal.hint = "Check s3.sse.type and s3.sse.key.";
  } else if (reply.status == 501 && action == "write") {
    refusal.hint = "If this store has no conditional PUT, set s3.conditional-put=false.";
  } else if (refusal.code.empty() &&
             (reply.status == 403 || (reply.status == 400 && reply.body.empty()))) {
    // The reply to a HEAD gives no reason, and an expired session is a 400.
    refusal.kind = reply.status == 403 ? ErrorKind::Forbidden : ErrorKind::Unauthenticated;
    refusal.hint = format_text("{} {}", kCheckKeys, kCheckRights);
  }
  if (refusal.kind == ErrorKind::AlreadyExists) refusal.message = "it already exists";
  client_.fail_to(action, location, reply, refusal);
}

}  // namespace bergy
