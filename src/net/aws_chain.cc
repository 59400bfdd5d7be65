#include "net/aws_chain.h"

#include "base/error.h"
#include "net/aws_profile.h"
#include "net/crypto.h"
#include "net/host_settings.h"
#include "net/message.h"
#include "net/retry.h"
#include "net/url.h"
#include "net/wire_time.h"

namespace bergy {
namespace {

using Found = std::optional<AwsCredentials>;

constexpr int kMaxProfileHops = 8;

// The form in which containers, instances and credential processes answer.
AwsCredentials credentials_in(std::string_view json, std::string_view source) {
  const Message given = parse_json_message(json).value_or(Message{});
  if (given["AccessKeyId"].text.empty() || given["SecretAccessKey"].text.empty()) {
    fail(ErrorKind::Unauthenticated, "{} gave no AWS credentials", source);
  }
  return {.access_key_id = given["AccessKeyId"].text,
          .secret_access_key = given["SecretAccessKey"].text,
          .session_token = given[given["Token"].text.empty() ? "SessionToken" : "Token"].text,
          .expires_at_ms = parse_wire_time(given["Expiration"].text)};
}

Found from_environment() {
  AwsCredentials found{.access_key_id = environment_variable("AWS_ACCESS_KEY_ID"),
                       .secret_access_key = environment_variable("AWS_SECRET_ACCESS_KEY"),
                       .session_token = environment_variable("AWS_SESSION_TOKEN")};
  if (found.access_key_id.empty() || found.secret_access_key.empty()) return std::nullopt;
  return found;
}

Found keys_in(const Properties& profile) {
  if (!profile.contains("aws_access_key_id")) return std::nullopt;
  return AwsCredentials{.access_key_id = text_property(profile, "aws_access_key_id"),
                        .secret_access_key = text_property(profile, "aws_secret_access_key"),
                        .session_token = text_property(profile, "aws_session_token")};
}

// The request carries a token, so plain HTTP may go only to the container's own agent.
bool may_serve_container_credentials(const Url& url) {
  const std::string host = url.host();
  return url.scheme == "https" || url.is_loopback() || host == "169.254.170.2" ||
         host == "169.254.170.23" || host == "[fd00:ec2::23]";
}

class Chain {
 public:
  Chain(const AwsChainSettings& settings, const Runtime& runtime)
      : settings_(settings), runtime_(runtime), http_(settings.http) {}

  Found find() const {
    if (!settings_.profile.empty()) return from_profile(settings_.profile, 0);
    Found found = from_environment();
    if (!found) found = from_web_identity();
    if (!found) found = from_profile(default_aws_profile(), 0);
    if (!found) found = from_container();
    if (!found) found = from_instance();
    return found;
  }

 private:
  AssumeRoleRequest role(std::string arn, const std::string& session_name) const {
    return {.role_arn = std::move(arn),
            .session_name = session_name.empty() ? "bergy" : session_name,
            .region = settings_.region,
            .endpoint = settings_.sts_endpoint};
  }

  HttpResponse ask(const HttpClient& http, const HttpRequest& request) const {
    return with_retries({.max_retries = 2}, runtime_,
                        [&] { return http.send(request, runtime_.cancellation.get()); });
  }

  Found from_web_identity() const {
    const std::string file = environment_variable("AWS_WEB_IDENTITY_TOKEN_FILE");
    const std::string arn = environment_variable("AWS_ROLE_ARN");
    if (file.empty() || arn.empty()) return std::nullopt;
    return assume_role_with_web_identity(
        http_, read_token_file(file, "AWS_WEB_IDENTITY_TOKEN_FILE"),
        role(arn, environment_variable("AWS_ROLE_SESSION_NAME")), runtime_);
  }

  Found from_profile(const std::string& name, int hops) const {
    const std::optional<Properties> profile = read_aws_profile(name);
    if (!profile && name == "default") return std::nullopt;
    if (!profile) fail(ErrorKind::Unauthenticated, "there is no AWS profile '{}'", name);
    if (hops > kMaxProfileHops) {
      fail(ErrorKind::Unauthenticated, "the AWS profile '{}' leads back to itself", name);
    }
    // As the source of another profile, one with both keys and a role gives its keys.
    Found keys = keys_in(*profile);
    if (profile->contains("role_arn") && (hops == 0 || !keys)) {
      return from_role_in(*profile, name, hops);
    }
    if (keys) return keys;
    if (profile->contains("sso_account_id")) return from_sso(*profile, name);
    if (!profile->contains("credential_process")) return std::nullopt;
    return credentials_in(output_of_command(profile->at("credential_process")).value_or(""),
                          format_text("the credential_process of the profile '{}'", name));
  }

  AwsCredentials from_role_in(const Properties& profile, const std::string& name, int hops) const {
    AssumeRoleRequest request =
        role(profile.at("role_arn"), text_property(profile, "role_session_name"));
    request.duration = std::chrono::seconds(integer_property(profile, "duration_seconds", 3600));
    if (const std::string file = text_property(profile, "web_identity_token_file"); !file.empty()) {
      return assume_role_with_web_identity(http_, read_token_file(file, "web_identity_token_file"),
                                           request, runtime_);
    }
    request.external_id = text_property(profile, "external_id");
    const std::string source = text_property(profile, "credential_source");
    Found caller;
    if (source == "Environment") caller = from_environment();
    if (source == "EcsContainer") caller = from_container();
    if (source == "Ec2InstanceMetadata") caller = from_instance();
    if (profile.contains("source_profile"))
      caller = from_profile(profile.at("source_profile"), hops + 1);
    if (!caller) {
      fail(ErrorKind::Unauthenticated,
           "the AWS profile '{}' has a role, but no source_profile or credential_source with keys",
           name);
    }
    return assume_role(http_, *caller, request, runtime_);
  }

  // Uses the token that `aws sso login` left.
  AwsCredentials from_sso(const Properties& profile, const std::string& name) const {
    const std::string session =
        text_property(profile, "sso_session", text_property(profile, "sso_start_url"));
    const std::string cache = format_text("{}/.aws/sso/cache/{}.json", environment_variable("HOME"),
                                          to_hex(sha1(session)));
    const Message login =
        parse_json_message(read_settings_file(cache).value_or("")).value_or(Message{});
    Message given;
    if (parse_wire_time(login["expiresAt"].text).value_or(0) > runtime_.clock->now_ms()) {
      const std::string portal = aws_endpoint_override("sso").value_or(
          aws_endpoint("portal.sso", text_property(profile, "sso_region", settings_.region)));
      const HttpResponse response =
          ask(http_, {.url = with_query(portal + "/federation/credentials",
                                        {{"account_id", text_property(profile, "sso_account_id")},
                                         {"role_name", text_property(profile, "sso_role_name")}}),
                      .headers = {{"x-amz-sso_bearer_token", login["accessToken"].text}}});
      given = parse_json_message(response.body).value_or(Message{})["roleCredentials"];
    }
    if (given["accessKeyId"].text.empty()) {
      throw Error(ErrorKind::Unauthenticated,
                  format_text("single sign-on gave no credentials for the AWS profile '{}'", name),
                  {.hint = "Run `aws sso login`."});
    }
    return {.access_key_id = given["accessKeyId"].text,
            .secret_access_key = given["secretAccessKey"].text,
            .session_token = given["sessionToken"].text,
            .expires_at_ms = parse_integer(given["expiration"].text)};
  }

  Found from_container() const {
    const std::string path = environment_variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    HttpRequest request{.url = path.empty()
                                   ? environment_variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")
                                   : "http://169.254.170.2" + path};
    if (request.url.empty()) return std::nullopt;
    const Url url = Url::parse(request.url);
    if (!may_serve_container_credentials(url)) {
      fail(ErrorKind::Unauthenticated,
           "AWS_CONTAINER_CREDENTIALS_FULL_URI must be https, loopback or the container's agent");
    }
    const std::string file = environment_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    const std::string token = file.empty()
                                  ? environment_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN")
                                  : read_token_file(file, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    if (!token.empty()) request.headers.set("Authorization", token);
    return credentials_in(ask(nearby_, request).body, "the container's agent at " + url.origin());
  }

  Found from_instance() const {
    if (equals_ignoring_case(environment_variable("AWS_EC2_METADATA_DISABLED"), "true")) {
      return std::nullopt;
    }
    std::string service = environment_variable("AWS_EC2_METADATA_SERVICE_ENDPOINT");
    if (service.empty()) service = "http://169.254.169.254";
    if (service.ends_with('/')) service.pop_back();
    const HttpResponse token =
        nearby_.send({.method = "PUT",
                      .url = service + "/latest/api/token",
                      .headers = {{"X-aws-ec2-metadata-token-ttl-seconds", "60"}}},
                     runtime_.cancellation.get());
    runtime_.cancellation->check();
    if (token.delivery == Delivery::NeverSent) return std::nullopt;
    HttpRequest request{.url = service + "/latest/meta-data/iam/security-credentials/"};
    // The service's first version has no tokens.
    if (token.ok()) request.headers.set("X-aws-ec2-metadata-token", trim(token.body));
    const HttpResponse roles = ask(nearby_, request);
    if (!roles.ok()) return std::nullopt;
    request.url += percent_encode(trim(roles.body.substr(0, roles.body.find('\n'))));
    return credentials_in(ask(nearby_, request).body, "the instance's metadata service");
  }

  const AwsChainSettings& settings_;
  const Runtime& runtime_;
  HttpClient http_;
  HttpClient nearby_{metadata_service_options()};
};

}  // namespace

AwsCredentials find_aws_credentials(const AwsChainSettings& settings, const Runtime& runtime) {
  if (Found found = Chain(settings, runtime).find()) return *std::move(found);
  if (!settings.profile.empty()) {
    fail(ErrorKind::Unauthenticated, "the AWS profile '{}' has no credentials", settings.profile);
  }
  fail(ErrorKind::Unauthenticated,
       "found no AWS credentials in the properties, the environment, a web identity, the profile "
       "'{}', the container or the instance",
       default_aws_profile());
}

}  // namespace bergy
