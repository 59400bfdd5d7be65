#include "net/cloud_token.h"

#include <algorithm>

#include "base/base64.h"
#include "base/error.h"
#include "net/crypto.h"
#include "net/host_settings.h"
#include "net/message.h"
#include "net/retry.h"
#include "net/url.h"

namespace bergy {
namespace {

using Found = std::optional<CloudToken>;

constexpr std::string_view kGoogleScope = "https://www.googleapis.com/auth/cloud-platform";
constexpr std::string_view kAzureResource = "https://storage.azure.com/";

std::string or_else(std::string text, std::string_view fallback) {
  return text.empty() ? std::string(fallback) : std::move(text);
}

HttpRequest form_post(std::string url, const QueryParameters& form) {
  return {.method = "POST",
          .url = std::move(url),
          .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
          .body = encode_query(form)};
}

CloudToken token_in(const HttpResponse& response, const HttpRequest& request,
                    const Runtime& runtime) {
  const Message reply = parse_json_message(response.body).value_or(Message{});
  if (!response.ok() || reply["access_token"].text.empty()) {
    const std::string cause =
        response.answered()
            ? excerpt_of(format_text("HTTP {} {} {}", response.status, reply["error"].text,
                                     reply["error_description"].text))
            : response.failure;
    fail(is_transient(response) ? ErrorKind::Io : ErrorKind::Unauthenticated,
         "{} gave no access token: {}", Url::parse(request.url).origin(), cause);
  }
  constexpr int64_t kDay = 86'400;
  const int64_t now_ms = runtime.clock->now_ms();
  const int64_t until = parse_integer(reply["expires_on"].text).value_or((now_ms / 1000) + 600);
  const int64_t seconds = parse_integer(reply["expires_in"].text)
                              .value_or(std::max<int64_t>(until, 0) - (now_ms / 1000));
  return {reply["access_token"].text, now_ms + (std::clamp<int64_t>(seconds, 0, kDay) * 1000)};
}

CloudToken ask(const HttpClient& http, const HttpRequest& request, const Runtime& runtime) {
  const auto attempt = [&] { return http.send(request, runtime.cancellation.get()); };
  return token_in(with_retries({}, runtime, attempt), request, runtime);
}

// Nothing if this machine has no such service, or no identity in it.
Found ask_metadata_service(const HttpRequest& request, const Runtime& runtime) {
  const HttpClient http(metadata_service_options());
  const HttpResponse response = with_retries(
      {}, runtime, [&] { return http.send(request, runtime.cancellation.get()); },
      [](const HttpResponse& reply) { return reply.answered() && is_transient(reply); });
  if (!response.ok() && (!response.answered() || !is_transient(response))) return std::nullopt;
  return token_in(response, request, runtime);
}

std::string signed_assertion(const Message& key, const std::string& audience, int64_t now_ms) {
  const std::string header = format_text(R"({{"alg":"RS256","typ":"JWT","kid":{}}})",
                                         quote_json(key["private_key_id"].text));
  const std::string claims = format_text(
      R"({{"iss":{},"scope":{},"aud":{},"iat":{},"exp":{}}})", quote_json(key["client_email"].text),
      quote_json(kGoogleScope), quote_json(audience), now_ms / 1000, (now_ms / 1000) + 3600);
  const std::string text = to_base64_url(header) + "." + to_base64_url(claims);
  return text + "." + to_base64_url(sign_rs256(key["private_key"].text, text));
}

HttpRequest google_key_request(const std::string& path, std::string_view json, int64_t now_ms) {
  const Message key = parse_json_message(json).value_or(Message{});
  const std::string url = or_else(key["token_uri"].text, "https://oauth2.googleapis.com/token");
  if (key["type"].text == "service_account") {
    return form_post(url, {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
                           {"assertion", signed_assertion(key, url, now_ms)}});
  }
  if (key["type"].text != "authorized_user") {
    fail(ErrorKind::Unauthenticated, "{} holds neither a service account's key nor a user's login",
         path);
  }
  return form_post(url, {{"grant_type", "refresh_token"},
                         {"client_id", key["client_id"].text},
                         {"client_secret", key["client_secret"].text},
                         {"refresh_token", key["refresh_token"].text}});
}

// `AZURE_TOKEN_CREDENTIALS` may narrow the chain to one source, or to the group "prod" or "dev".
bool azure_allows(std::string_view source, std::string_view group) {
  const std::string chosen = environment_variable("AZURE_TOKEN_CREDENTIALS");
  return chosen.empty() || equals_ignoring_case(chosen, source) ||
         equals_ignoring_case(chosen, group);
}

Found from_azure_application(const Properties& properties, const HttpClient& http,
                             const Runtime& runtime) {
  const std::string tenant =
      text_property(properties, "adls.tenant-id", environment_variable("AZURE_TENANT_ID"));
  const std::string client =
      text_property(properties, "adls.client-id", environment_variable("AZURE_CLIENT_ID"));
  std::string secret = text_property(properties, "adls.client-secret");
  if (secret.empty() && azure_allows("EnvironmentCredential", "prod")) {
    secret = environment_variable("AZURE_CLIENT_SECRET");
  }
  const std::string token_file = environment_variable("AZURE_FEDERATED_TOKEN_FILE");
  QueryParameters form{{"grant_type", "client_credentials"},
                       {"client_id", client},
                       {"scope", format_text("{}.default", kAzureResource)}};
  if (!secret.empty()) {
    form.emplace_back("client_secret", secret);
  } else if (!token_file.empty() && azure_allows("WorkloadIdentityCredential", "prod")) {
    form.emplace_back("client_assertion_type",
                      "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
    form.emplace_back("client_assertion",
                      read_token_file(token_file, "AZURE_FEDERATED_TOKEN_FILE"));
  } else {
    return std::nullopt;
  }
  if (tenant.empty() || client.empty()) {
    fail(ErrorKind::Unauthenticated,
         "an Azure application needs adls.tenant-id and adls.client-id");
  }
  std::string authority =
      or_else(environment_variable("AZURE_AUTHORITY_HOST"), "login.microsoftonline.com");
  if (!authority.contains("://")) authority.insert(0, "https://");
  if (!authority.ends_with('/')) authority += '/';
  return ask(http, form_post(authority + percent_encode(tenant) + "/oauth2/v2.0/token", form),
             runtime);
}

Found from_managed_identity(const Properties& properties, const Runtime& runtime) {
  if (!azure_allows("ManagedIdentityCredential", "prod")) return std::nullopt;
  QueryParameters query{{"resource", std::string(kAzureResource)}};
  const std::string client =
      text_property(properties, "adls.client-id", environment_variable("AZURE_CLIENT_ID"));
  if (!client.empty()) query.emplace_back("client_id", client);
  // App Service and Container Apps have an agent of their own.
  if (const std::string agent = environment_variable("IDENTITY_ENDPOINT"); !agent.empty()) {
    query.emplace_back("api-version", "2019-08-01");
    return ask_metadata_service(
        {.url = with_query(agent, query),
         .headers = {{"X-IDENTITY-HEADER", environment_variable("IDENTITY_HEADER")}}},
        runtime);
  }
  query.emplace_back("api-version", "2018-02-01");
  const std::string service =
      or_else(environment_variable("AZURE_POD_IDENTITY_AUTHORITY_HOST"), "http://169.254.169.254");
  return ask_metadata_service(
      {.url = with_query(service + "/metadata/identity/oauth2/token", query),
       .headers = {{"Metadata", "true"}}},
      runtime);
}

Found from_azure_cli(const Runtime& runtime) {
  if (!azure_allows("AzureCliCredential", "dev")) return std::nullopt;
  const std::optional<std::string> output = output_of_command(format_text(
      "az account get-access-token --output json --resource {} 2>/dev/null", kAzureResource));
  const Message given = parse_json_message(output.value_or("")).value_or(Message{});
  if (given["accessToken"].text.empty()) return std::nullopt;
  // The CLI hands out a token only if it has five minutes left.
  return CloudToken{given["accessToken"].text, runtime.clock->now_ms() + 300'000};
}

}  // namespace

CloudToken find_google_token(const HttpClient& http, const Runtime& runtime) {
  std::string path = environment_variable("GOOGLE_APPLICATION_CREDENTIALS");
  std::optional<std::string> key;
  if (path.empty()) {
    path = or_else(environment_variable("CLOUDSDK_CONFIG"),
                   environment_variable("HOME") + "/.config/gcloud") +
           "/application_default_credentials.json";
    key = read_settings_file(path);
  } else {
    key = read_token_file(path, "GOOGLE_APPLICATION_CREDENTIALS");
  }
  if (key) return ask(http, google_key_request(path, *key, runtime.clock->now_ms()), runtime);

  Found found;
  if (!equals_ignoring_case(environment_variable("NO_GCE_CHECK"), "true")) {
    const std::string host = or_else(environment_variable("GCE_METADATA_HOST"), "169.254.169.254");
    found = ask_metadata_service(
        {.url = format_text("http://{}/computeMetadata/v1/instance/service-accounts/default/token",
                            host),
         .headers = {{"Metadata-Flavor", "Google"}}},
        runtime);
  }
  if (found) return *found;
  fail(ErrorKind::Unauthenticated,
       "found no Google credentials in GOOGLE_APPLICATION_CREDENTIALS, gcloud's login or the "
       "metadata server");
}

CloudToken find_azure_token(const Properties& properties, const HttpClient& http,
                            const Runtime& runtime) {
  Found found = from_azure_application(properties, http, runtime);
  if (!found) found = from_managed_identity(properties, runtime);
  if (!found) found = from_azure_cli(runtime);
  if (found) return *found;
  fail(ErrorKind::Unauthenticated,
       "found no Azure credentials in the properties, the environment, a managed identity or the "
       "Azure CLI");
}

}  // namespace bergy
