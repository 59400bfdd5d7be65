#include "io/hdfs/webhdfs_client.h"

#include <algorithm>

#include "io/location.h"
#include "net/host_settings.h"
#include "net/message.h"

namespace bergy {
namespace {

constexpr std::string_view kEndpoint = "hdfs.webhdfs.endpoint";

Message exception_in(const HttpResponse& reply) {
  if (reply.status < 400) return {};
  return parse_json_message(reply.body).value_or(Message{})["RemoteException"];
}

bool passes(const HttpResponse& reply) {
  const std::string exception = hdfs_exception(reply);
  return is_transient(reply) || exception == "RetriableException" ||
         exception == "SafeModeException";
}

}  // namespace

std::string hdfs_exception(const HttpResponse& reply) {
  return exception_in(reply)["exception"].text;
}

WebHdfsClient::WebHdfsClient(Properties properties)
    : properties_(std::move(properties)),
      client_(properties_, "hdfs",
              format_text("the name node's web address, in the location or {}", kEndpoint)) {}

std::vector<std::string> WebHdfsClient::configured_name_nodes(const std::string& authority) const {
  std::string listed = text_property(properties_, format_text("{}.{}", kEndpoint, authority),
                                     text_property(properties_, kEndpoint));
  if (listed.empty() && properties_.contains("hdfs.host")) {
    listed = format_text("http://{}:9870", properties_.at("hdfs.host"));
  }
  std::vector<std::string> endpoints;
  for (const std::string& endpoint : split(listed, ',')) {
    if (!trim(endpoint).empty()) endpoints.push_back(checked_endpoint(trim(endpoint), kEndpoint));
  }
  return endpoints;
}

std::vector<std::string> WebHdfsClient::name_nodes_of(const std::string& location) const {
  const std::string scheme = scheme_of(location);
  const std::string authority = parse_object_name(location).authority;
  if (!authority.empty()) check_name(authority, ".-_:[]", location);
  if (scheme != "hdfs" && !authority.empty() &&
      !properties_.contains(format_text("{}.{}", kEndpoint, authority))) {
    const bool uses_tls = scheme == "swebhdfs";
    const std::string_view usual_port = uses_tls ? ":9871" : ":9870";
    return {checked_endpoint(format_text("{}://{}{}", uses_tls ? "https" : "http", authority,
                                         authority.contains(':') ? "" : usual_port),
                             location)};
  }
  std::vector<std::string> endpoints = configured_name_nodes(authority);
  if (endpoints.empty()) {
    throw Error(ErrorKind::Usage,
                format_text("cannot reach {}: HDFS is read through its web interface", location),
                {.hint = format_text("Set {} to the name node's, such as http://namenode:9870.",
                                     kEndpoint)});
  }
  return endpoints;
}

QueryParameters WebHdfsClient::identity_for(const std::string& name_node,
                                            const std::string& authority) const {
  // A path in a table's metadata must not be able to have the token sent elsewhere.
  const std::string token = text_property(properties_, "hdfs.webhdfs.delegation-token");
  if (!token.empty() && std::ranges::contains(configured_name_nodes(authority), name_node)) {
    return {{"delegation", token}};
  }
  std::string user =
      text_property(properties_, "hdfs.user", environment_variable("HADOOP_USER_NAME"));
  if (user.empty()) user = environment_variable("USER");
  return user.empty() ? QueryParameters{} : QueryParameters{{"user.name", user}};
}

StoreReply WebHdfsClient::ask(const WebHdfsRequest& request, const Runtime& runtime) {
  const ObjectName name = parse_object_name(request.location);
  refuse_dot_segments(name.key, request.location);
  const std::vector<std::string> name_nodes = name_nodes_of(request.location);
  size_t turn = 0;
  const auto address = [&](HttpRequest& attempt) {
    turn = turn_;
    const std::string& name_node = name_nodes[turn % name_nodes.size()];
    const std::string url =
        format_text("{}/webhdfs/v1/{}", name_node, percent_encode_path(name.key));
    attempt.url =
        with_query(with_query(url, request.query), identity_for(name_node, name.authority));
  };
  return client_.send({.method = request.method}, runtime, address, [&](const HttpResponse& reply) {
    const bool is_standby = hdfs_exception(reply) == "StandbyException";
    if (is_standby || !reply.answered()) turn_.compare_exchange_strong(turn, turn + 1);
    return (is_standby && name_nodes.size() > 1) || passes(reply);
  });
}

StoreReply WebHdfsClient::transfer(const WebHdfsRequest& request, const std::string& body,
                                   bool may_repeat, const Runtime& runtime) {
  std::string origin;
  bool was_redirected = false;
  const auto attempt = [&]() -> HttpResponse {
    StoreReply reply = ask(request, runtime);
    const std::optional<std::string> data_node = reply.headers.find("Location");
    was_redirected = reply.status == 307 && data_node;
    if (was_redirected) {
      HttpRequest moving{
          request.method, *data_node, {{"Content-Type", "application/octet-stream"}}, body};
      reply = client_.send(std::move(moving), runtime, [](HttpRequest&) {}, never_retry);
    } else if (reply.ok() && request.method != "GET") {
      fail(ErrorKind::Io, "cannot write {} at {}: it named no data node", request.location,
           reply.origin);
    }
    origin = reply.origin;
    return static_cast<HttpResponse&&>(reply);
  };
  HttpResponse response =
      with_retries(client_.retries(), runtime, attempt, [&](const HttpResponse& reply) {
        return was_redirected && (may_repeat || reply.delivery == Delivery::NeverSent) &&
               passes(reply);
      });
  return {std::move(response), origin};
}

void WebHdfsClient::fail_to(std::string_view action, const std::string& location,
                            const StoreReply& reply) const {
  const Message exception = exception_in(reply);
  // HDFS answers 403 to every IOException.
  StoreRefusal refusal{.code = exception["exception"].text,
                       .message = exception["message"].text,
                       .kind = ErrorKind::Io};
  if (refusal.code == "FileNotFoundException" && action == "read")
    refusal.kind = ErrorKind::NotFound;
  if (refusal.code == "AccessControlException") {
    refusal.kind = ErrorKind::Forbidden;
    refusal.hint = "Check hdfs.user.";
  }
  if (reply.status == 401 || refusal.code == "InvalidToken" ||
      refusal.code == "SecurityException") {
    refusal = {
        .code = refusal.code,
        .hint = format_text("Set hdfs.user; with Kerberos, hdfs.webhdfs.delegation-token and {}.",
                            kEndpoint),
        .kind = ErrorKind::Unauthenticated};
  }
  client_.fail_to(action, location, reply, refusal);
}

}  // namespace bergy
