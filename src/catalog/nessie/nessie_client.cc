#include "catalog/nessie/nessie_client.h"

#include "base/error.h"
#include "io/location.h"
#include "net/host_settings.h"
#include "net/message.h"
#include "net/page_tokens.h"
#include "net/retry.h"

namespace bergy::nessie {
namespace {

std::string url_in(const Properties& properties) {
  constexpr std::string_view kPrefix = "nessie+";
  std::string url(without_trailing_slashes(text_property(properties, "uri")));
  if (url.starts_with(kPrefix)) url.erase(0, kPrefix.size());
  if (url.ends_with("/v1")) url.back() = '2';
  return Url::parse(url).path.size() <= 1 ? url + "/api/v2" : url;
}

// Java's names for them, as the REST client spells them.
Properties sign_in_properties(Properties properties) {
  const auto java = [&](std::string_view name) {
    return text_property(properties, format_text("authentication.{}", name),
                         text_property(properties, format_text("nessie.authentication.{}", name)));
  };
  if (!java("token").empty()) properties["token"] = java("token");
  if (!java("oauth2.client-id").empty()) {
    properties["credential"] = java("oauth2.client-id") + ':' + java("oauth2.client-secret");
    properties["oauth2-server-uri"] = java("oauth2.token-endpoint");
    properties["scope"] = java("oauth2.client-scopes");
  }
  properties["token-exchange-enabled"] = "false";
  return properties;
}

// An '@' ends the name, in which a slash would otherwise start a key.
std::string path_of(const std::string& ref) {
  if (ref.empty()) return "trees/-";
  return "trees/" + percent_encode(ref.contains('@') || !ref.contains('/') ? ref : ref + '@');
}

std::string path_of(const CatalogRef& ref) { return path_of(ref.name + '@' + ref.hash); }

std::string type_of(RefKind kind) { return kind == RefKind::Tag ? "TAG" : "BRANCH"; }

CatalogRef read_ref(const Json& json) {
  return {json.optional("name", &Json::text).value_or(""),
          json["type"].view() == "BRANCH" ? RefKind::Branch : RefKind::Tag, json["hash"].text()};
}

void add_content(Tree& tree, const Json& key, const Json& content) {
  tree.contents[key["elements"].map(&Json::text)] = {
      .type = content["type"].text(),
      .id = content["id"].text(),
      .metadata_location = content.optional("metadataLocation", &Json::text).value_or(""),
      .properties = content.optional_properties("properties"),
      .json = content.to_text()};
}

void write_key(JsonWriter& out, const Key& key) {
  out.object([&] { out.member("elements", key); });
}

// As a parameter takes it.
std::string to_path_string(Key key) {
  for (std::string& element : key) std::ranges::replace(element, '.', '\x1d');
  return join(key, ".");
}

ErrorKind kind_of(const HttpResponse& response, std::string_view code, bool changes) {
  using enum ErrorKind;
  if (response.status == 409) return code == "REFERENCE_ALREADY_EXISTS" ? AlreadyExists : Conflict;
  // Not `NotFound`, which would pass for a table that is not there.
  if (response.status == 400 || code == "REFERENCE_NOT_FOUND") return InvalidArgument;
  if (response.status == 401) return Unauthenticated;
  if (response.status == 403) return Forbidden;
  const bool may_have_acted = response.delivery == Delivery::Unanswered || response.status >= 500;
  return changes && may_have_acted ? CommitUnknown : Io;
}

}  // namespace

const Content* Tree::find(const Key& key) const {
  const auto found = contents.find(key);
  return found == contents.end() ? nullptr : &found->second;
}

Client::Client(const Properties& properties, Runtime runtime)
    : runtime_(std::move(runtime)),
      url_(url_in(properties)),
      author_(text_property(properties, "user", environment_variable("USER"))),
      http_(std::make_shared<HttpClient>(
          HttpOptions{.ca_file = text_property(properties, "ssl.cabundle")})),
      authenticator_(sign_in_properties(properties), url_, {}, http_, runtime_, nullptr) {}

Tree Client::read(const std::string& ref, const std::vector<Key>& keys) {
  Tree tree;
  send({.method = "POST",
        .path = path_of(ref) + "/contents",
        .members = [&](JsonWriter& out) { out.key("requestedKeys").array(keys, write_key); }},
       [&](const Json& reply) {
         tree.ref = read_ref(reply["effectiveReference"]);
         for (const Json& one : reply["contents"].items())
           add_content(tree, one["key"], one["content"]);
       });
  return tree;
}

Tree Client::read_under(const std::string& ref, const Key& prefix) {
  // Every page must be of one commit.
  Tree tree{.ref = find_ref(ref)};
  QueryParameters query{{"content", "true"}};
  if (!prefix.empty()) query.emplace_back("prefix-key", to_path_string(prefix));
  send({.path = path_of(tree.ref) + "/entries", .query = query}, [&](const Json& reply) {
    for (const Json& one : reply["entries"].items()) add_content(tree, one["name"], one["content"]);
  });
  return tree;
}

void Client::commit(const CatalogRef& base, const std::string& message,
                    const std::vector<Change>& operations) {
  if (base.kind != RefKind::Branch) {
    fail(ErrorKind::InvalidArgument, "'{}' is a tag, and only a branch can be written to",
         base.name);
  }
  const auto members = [&](JsonWriter& out) {
    out.key("commitMeta").object([&] {
      out.member("message", message);
      out.member("authors", std::vector{author_.empty() ? "bergy" : author_});
      out.member("properties", Properties{{"application-type", "iceberg"}});
    });
    out.key("operations").array(operations, [&](JsonWriter&, const Change& operation) {
      out.object([&] {
        out.member("type", operation.type);
        write_key(out.key("key"), operation.key);
        if (!operation.content.empty()) out.key("content").raw(operation.content);
      });
    });
  };
  send({"POST", path_of(base) + "/history/commit", {}, members, true});
}

CatalogRef Client::find_ref(const std::string& ref) {
  CatalogRef found;
  const size_t at = ref.find('@');
  send({.path = path_of(ref.substr(0, at))},
       [&](const Json& reply) { found = read_ref(reply["reference"]); });
  if (at != std::string::npos) found.hash = ref.substr(at + 1);
  return found;
}

std::vector<CatalogRef> Client::list_refs() {
  std::vector<CatalogRef> refs;
  send({.path = "trees"},
       [&](const Json& reply) { refs.append_range(reply["references"].map(read_ref)); });
  std::ranges::sort(refs, {}, &CatalogRef::name);
  return refs;
}

void Client::create_ref(const std::string& name, RefKind kind, const CatalogRef& from) {
  const auto members = [&](JsonWriter& out) {
    out.member("type", type_of(from.kind));
    out.member("name", from.name);
    out.member("hash", from.hash);
  };
  send({"POST", "trees", {{"name", name}, {"type", type_of(kind)}}, members, true});
}

void Client::drop_ref(const CatalogRef& ref) {
  send({"DELETE", path_of(ref), {{"type", type_of(ref.kind)}}, nullptr, true});
}

void Client::merge(const CatalogRef& from, const CatalogRef& into) {
  const auto members = [&](JsonWriter& out) {
    out.member("fromRefName", from.name);
    out.member("fromHash", from.hash);
  };
  send({"POST", path_of(into) + "/history/merge", {}, members, true});
}

void Client::send(Call call, const std::function<void(const Json&)>& read) {
  const size_t parameters = call.query.size();
  PageTokens tokens("Nessie");
  for (bool has_more = true; has_more;) {
    const HttpResponse response = exchange(call);
    if (!response.ok()) {
      const Message error = parse_json_message(response.body).value_or(Message());
      const std::string why = response.answered() ? format_text("{} {}", response.status,
                                                                excerpt_of(error["message"].text))
                                                  : response.failure;
      fail(kind_of(response, error["errorCode"].text, call.changes), "Nessie at {}: {}",
           Url::parse(url_).origin(), trim(why));
    }
    has_more = read && read_json(response.body, [&](const Json& reply) {
                 read(reply);
                 if (!reply.optional("hasMore", &Json::boolean).value_or(false)) return false;
                 tokens.follow(reply["token"].text());
                 call.query.resize(parameters);
                 call.query.emplace_back("page-token", reply["token"].text());
                 return true;
               });
  }
}

HttpResponse Client::exchange(const Call& call) {
  HttpRequest request{call.method,
                      with_query(join_location(url_, call.path), call.query),
                      {{"Accept", "application/json"}, {"Nessie-Client-Spec", "2"}}};
  if (call.members) {
    JsonWriter body;
    body.object([&] { call.members(body); });
    request.body = body.finish();
    request.headers.set("Content-Type", "application/json");
  }
  rest::Authenticator::Proof proof;
  const auto attempt = [&] {
    proof = authenticator_.authenticate(request, "");
    return http_->send(request, call.changes ? nullptr : runtime_.cancellation.get());
  };
  bool may_sign_in = true;
  return with_retries({}, runtime_, attempt, [&](const HttpResponse& response) {
    if (response.status == 401)
      return std::exchange(may_sign_in, false) && authenticator_.renew(proof, response);
    const bool is_safe =
        !call.changes || response.delivery == Delivery::NeverSent || response.status == 429;
    return is_safe && is_transient(response);
  });
}

}  // namespace bergy::nessie
