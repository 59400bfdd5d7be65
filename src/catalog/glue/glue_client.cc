#include "catalog/glue/glue_client.h"

#include "base/error.h"
#include "net/message.h"
#include "net/page_tokens.h"
#include "net/retry.h"
#include "net/sigv4.h"
#include "net/url.h"

namespace bergy {
namespace {

struct Problem {
  std::string type;
  std::string message;
};

Problem problem_in(const HttpResponse& response) {
  const Message body = parse_json_message(response.body).value_or(Message());
  const std::string& type = body["__type"].text;
  return {type.substr(type.rfind('#') + 1), body["Message"].text + body["message"].text};
}

bool was_throttled(const HttpResponse& response) {
  return response.status == 429 ||
         (response.status == 400 && problem_in(response).type == "ThrottlingException");
}

ErrorKind kind_of(std::string_view type) {
  using enum ErrorKind;
  if (type == "EntityNotFoundException") return NotFound;
  if (type == "AlreadyExistsException") return AlreadyExists;
  if (type == "ConcurrentModificationException" || type == "VersionMismatchException")
    return Conflict;
  if (type == "AccessDeniedException") return Forbidden;
  if (type == "InvalidInputException" || type == "ValidationException") return InvalidArgument;
  const bool is_about_keys =
      type.contains("Token") || type.contains("Signature") || type.contains("Client");
  return is_about_keys ? Unauthenticated : Io;
}

std::string region_in(const Properties& properties) {
  const std::optional<std::string> region = aws_region(properties, "glue");
  if (!region) fail(ErrorKind::Usage, "a Glue catalog needs glue.region or AWS_REGION");
  return *region;
}

}  // namespace

GlueClient::GlueClient(const Properties& properties, Runtime runtime)
    : runtime_(std::move(runtime)),
      catalog_id_(text_property(properties, "glue.id")),
      region_(region_in(properties)),
      endpoint_(
          text_property(properties, "glue.endpoint",
                        aws_endpoint_override("glue").value_or(aws_endpoint("glue", region_)))),
      http_(aws_http_options(properties, "glue")),
      credentials_(make_aws_credentials(properties, "glue", runtime_)) {}

bool GlueClient::get(std::string_view action, const Members& request, const Read& read) {
  std::optional<std::string> token;
  PageTokens tokens("Glue");
  do {
    tokens.follow(token.value_or(""));
    const auto page = [&](JsonWriter& out) {
      request(out);
      out.member("NextToken", token);
    };
    const HttpResponse response = send(action, page, false);
    if (!response.ok() && kind_of(problem_in(response).type) == ErrorKind::NotFound) return false;
    if (!response.ok()) refuse(action, response, false);
    token = read_json(response.body, [&](const Json& reply) {
      read(reply);
      return reply.optional("NextToken", &Json::text);
    });
  } while (!token.value_or("").empty());
  return true;
}

void GlueClient::change(std::string_view action, const Members& request) {
  const HttpResponse response = send(action, request, true);
  if (!response.ok()) refuse(action, response, true);
}

HttpResponse GlueClient::send(std::string_view action, const Members& request, bool changes) {
  JsonWriter body;
  body.object([&] {
    if (!catalog_id_.empty()) body.member("CatalogId", catalog_id_);
    request(body);
  });
  HttpRequest http{"POST",
                   endpoint_,
                   {{"Content-Type", "application/x-amz-json-1.1"},
                    {"X-Amz-Target", format_text("AWSGlue.{}", action)}},
                   body.finish()};
  const auto attempt = [&] {
    sign_v4(http, credentials_->get(), {region_, "glue"}, runtime_.clock->now_ms());
    return http_.send(http, changes ? nullptr : runtime_.cancellation.get());
  };
  return with_retries({}, runtime_, attempt, [&](const HttpResponse& response) {
    const bool is_safe = !changes || response.delivery == Delivery::NeverSent;
    return was_throttled(response) || (is_safe && is_transient(response));
  });
}

void GlueClient::refuse(std::string_view action, const HttpResponse& response, bool changes) const {
  const Problem problem = problem_in(response);
  const bool may_have_acted = response.delivery == Delivery::Unanswered || response.status >= 500 ||
                              response.status == 408 ||
                              problem.type == "OperationTimeoutException" ||
                              problem.type == "InternalServiceException";
  const std::string why = response.answered()
                              ? format_text("{} {} {}", response.status, excerpt_of(problem.type),
                                            excerpt_of(problem.message))
                              : response.failure;
  fail(changes && may_have_acted ? ErrorKind::CommitUnknown : kind_of(problem.type),
       "Glue at {} failed in {}: {}", Url::parse(endpoint_).origin(), action, trim(why));
}

}  // namespace bergy
