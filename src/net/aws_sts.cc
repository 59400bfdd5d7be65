#include "base/error.h"
#include "net/aws_chain.h"
#include "net/aws_credentials.h"
#include "net/message.h"
#include "net/retry.h"
#include "net/sigv4.h"
#include "net/url.h"
#include "net/wire_time.h"

namespace bergy {
namespace {

QueryParameters form_of(const std::string& action, const AssumeRoleRequest& request) {
  QueryParameters form{{"Action", action},
                       {"Version", "2011-06-15"},
                       {"RoleArn", request.role_arn},
                       {"RoleSessionName", request.session_name},
                       {"DurationSeconds", std::to_string(request.duration.count())}};
  if (!request.external_id.empty()) form.emplace_back("ExternalId", request.external_id);
  if (!request.session_policy.empty()) form.emplace_back("Policy", request.session_policy);
  int number = 0;
  for (const auto& [key, value] : request.tags) {
    ++number;
    form.emplace_back(format_text("Tags.member.{}.Key", number), key);
    form.emplace_back(format_text("Tags.member.{}.Value", number), value);
  }
  return form;
}

Message problem_in(const HttpResponse& response) {
  const Message reply = parse_xml(response.body).value_or(Message{});
  return reply.name == "Error" ? reply : reply["Error"];
}

[[noreturn]] void fail_to_assume(const AssumeRoleRequest& request, const std::string& url,
                                 const HttpResponse& response) {
  const Message problem = problem_in(response);
  const std::string& code = problem["Code"].text;
  ErrorKind kind = code == "AccessDenied" ? ErrorKind::Forbidden : ErrorKind::Unauthenticated;
  if (response.status < 400 || is_transient(response) || code == "Throttling") kind = ErrorKind::Io;
  // The explanation of a wrong signature quotes the request, with its session token.
  const std::string explanation = code == "SignatureDoesNotMatch" ? "" : problem["Message"].text;
  const std::string cause =
      response.answered() ? excerpt_of(format_text("{} {} {}", response.status, code, explanation))
                          : response.failure;
  throw Error(kind,
              format_text("cannot assume the role '{}' at {}: {}", request.role_arn,
                          Url::parse(url).origin(), cause),
              {.hint = "Check the role, the keys that assume it, and client.sts-endpoint."});
}

// `caller` is null for an action that is not signed.
AwsCredentials call_sts(const HttpClient& http, const AwsCredentials* caller,
                        const QueryParameters& form, const AssumeRoleRequest& request,
                        const Runtime& runtime) {
  HttpRequest call{.method = "POST",
                   .url = request.endpoint,
                   .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                   .body = encode_query(form)};
  if (call.url.empty()) call.url = aws_endpoint_override("sts").value_or("");
  if (call.url.empty()) call.url = aws_endpoint("sts", request.region);
  const HttpResponse response = with_retries(
      {}, runtime,
      [&] {
        if (caller != nullptr) {
          sign_v4(call, *caller, {.region = request.region, .service = "sts"},
                  runtime.clock->now_ms());
        }
        return http.send(call, runtime.cancellation.get());
      },
      [](const HttpResponse& reply) {
        return is_transient(reply) || problem_in(reply)["Code"].text == "Throttling";
      });
  const Message reply = parse_xml(response.body).value_or(Message{});
  const Message& given = reply[form.front().second + "Result"]["Credentials"];
  if (!response.ok() || given["AccessKeyId"].text.empty())
    fail_to_assume(request, call.url, response);
  return {.access_key_id = given["AccessKeyId"].text,
          .secret_access_key = given["SecretAccessKey"].text,
          .session_token = given["SessionToken"].text,
          .expires_at_ms = parse_wire_time(given["Expiration"].text)};
}

}  // namespace

AwsCredentials assume_role(const HttpClient& http, const AwsCredentials& caller,
                           const AssumeRoleRequest& request, const Runtime& runtime) {
  return call_sts(http, &caller, form_of("AssumeRole", request), request, runtime);
}

AwsCredentials assume_role_with_web_identity(const HttpClient& http, const std::string& token,
                                             const AssumeRoleRequest& request,
                                             const Runtime& runtime) {
  QueryParameters form = form_of("AssumeRoleWithWebIdentity", request);
  form.emplace_back("WebIdentityToken", token);
  return call_sts(http, nullptr, form, request, runtime);
}

}  // namespace bergy
