#include "cli/serve_options.h"

#include "base/error.h"
#include "base/properties.h"

namespace bergy::cli {
namespace {

template <typename T>
CommandOption parsed(const std::string& name, std::string value_name, std::string help, T& target,
                     std::function<T(const std::string&)> parse) {
  return {name, std::move(value_name), std::move(help),
          [name, &target, parse = std::move(parse)](const std::string& text) {
            try {
              target = parse(text);
            } catch (const Error& error) {
              throw Error(ErrorKind::Usage, name + ": " + error.message(), error.context());
            }
          }};
}

CommandOption text(const std::string& name, std::string value_name, std::string help,
                   std::string& target) {
  return {name, std::move(value_name), std::move(help),
          [&target](const std::string& given) { target = given; }};
}

CommandOption flag(const std::string& name, std::string help, bool& target) {
  return {name, "", std::move(help), [&target](const std::string&) { target = true; }};
}

CommandOption count(const std::string& name, std::string help, int& target, int least, int most) {
  return parsed<int>(name, "N", std::move(help), target, [=](const std::string& given) {
    const std::optional<int64_t> number = parse_integer(given);
    if (number >= least && number <= most) return static_cast<int>(*number);
    fail(ErrorKind::Usage, "'{}' is not a whole number from {} to {}", given, least, most);
  });
}

CommandOption size(const std::string& name, std::string help, int64_t& target) {
  return parsed<int64_t>(name, "SIZE", std::move(help), target, parse_byte_size);
}

CommandOption duration(const std::string& name, std::string help,
                       std::chrono::milliseconds& target) {
  return parsed<std::chrono::milliseconds>(
      name, "TIME", std::move(help), target, [](const std::string& given) {
        const std::chrono::milliseconds time = parse_duration(given);
        if (time >= std::chrono::seconds(1) && time <= std::chrono::days(365)) return time;
        fail(ErrorKind::Usage, "'{}' is not from 1s to 365d", given);
      });
}

}  // namespace

std::vector<CommandOption> serve_options(server::ServerOptions& options) {
  server::ListenOptions& listen = options.listen;
  return {
      text("--host", "ADDRESS", "Listen here; by default 127.0.0.1", listen.host),
      count("--port", "By default 8181; 0 takes any that is free", listen.port, 0, 65'535),
      text("--tls-cert", "FILE", "Serve HTTPS with this PEM certificate chain",
           listen.tls_certificate),
      text("--tls-key", "FILE", "The certificate's private key", listen.tls_key),
      flag("--no-auth", "Without principals, let anyone in from anywhere", options.no_auth),
      duration("--token-lifetime", "Of the server's tokens; by default 1h", options.token_lifetime),
      text("--oidc-issuer", "URL", "Take this identity provider's tokens", options.oidc.issuer),
      text("--oidc-audience", "NAME", "Whom they must be for", options.oidc.audience),
      text("--oidc-jwks", "URL", "Its keys; by default it is asked", options.oidc.jwks_url),
      text("--oidc-claim", "NAME", "Which claim has the subject; by default sub",
           options.oidc.claim),
      text("--audit-log", "FILE", "Append a line for each request", options.audit_file),
      {"--allow-location", "ROOT", "Tables may lie here too; may be repeated",
       [&options](const std::string& root) {
         if (root.empty()) fail(ErrorKind::Usage, "--allow-location takes a folder or a URI");
         options.allowed_locations.push_back(root);
       },
       true},
      text("--storage-role", "ARN", "Let callers into S3 as this role, for one table each",
           options.delegation.role),
      duration("--storage-lifetime", "Of its sessions; by default 1h", options.delegation.lifetime),
      flag("--sign-only", "Sign callers' requests, but vend no credentials",
           options.delegation.only_signs),
      flag("--maintain", "Compact, expire and clean tables in the background", options.maintain),
      duration("--maintain-every", "Between its rounds; by default 10m", options.maintain_every),
      text("--state", "URI", "The server's own database; by default server.db", options.state_uri),
      size("--cache", "For tables' responses; by default 64MB", options.cache_bytes),
      size("--max-body", "Of a request; by default 8MB", listen.max_body_bytes),
      count("--max-connections", "Open at once; by default 10000", listen.max_connections, 1,
            1'000'000),
      count("--max-requests", "Answered at once; by default 256", listen.max_requests, 1, 10'000),
      duration("--request-timeout", "For a request to arrive; by default 30s",
               listen.transfer_timeout),
      duration("--idle-timeout", "Between a connection's requests; by default 15m",
               listen.idle_timeout),
      parsed<server::LogLevel>("--log-level", "LEVEL",
                               "debug, info (the default), warning or error", options.log_level,
                               server::parse_log_level),
  };
}

}  // namespace bergy::cli
