#include "server/access/s3_scope.h"

#include <algorithm>

#include "base/error.h"
#include "format/json_writer.h"
#include "io/remote/store_client.h"
#include "net/message.h"
#include "net/url.h"
#include "server/access/folders.h"

namespace bergy::server {
namespace {

using Names = std::initializer_list<std::string_view>;

[[noreturn]] void refuse(std::string_view why) {
  fail(ErrorKind::Forbidden, "the server will not sign this request: {}", why);
}

// "s3.amazonaws.com", with perhaps "dualstack" and a region in the middle.
bool is_aws_host(std::string_view host) {
  if (host.ends_with(".cn")) host.remove_suffix(3);
  std::vector<std::string> labels = split(host, '.');
  std::erase(labels, "dualstack");
  return host.starts_with("s3.") && host.ends_with(".amazonaws.com") && labels.size() <= 4;
}

// The key that `url` names in `bucket`, which is empty for the bucket itself.
std::optional<std::string> key_in(const Url& url, const std::string& bucket,
                                  const std::string& endpoint) {
  const Url store = endpoint.empty() ? Url{.scheme = "https"} : Url::parse(endpoint);
  const auto is_store = [&](std::string_view host) {
    return endpoint.empty() ? is_aws_host(host) : host == store.authority;
  };
  std::string root = store.path == "/" ? "" : store.path;
  if (is_store(url.authority)) {
    root += '/' + bucket;
  } else if (!url.authority.starts_with(bucket + '.') ||
             !is_store(url.authority.substr(bucket.size() + 1))) {
    return std::nullopt;
  }
  if (url.path == root) return "";
  if (!url.path.starts_with(root + '/')) return std::nullopt;
  return percent_decode(url.path.substr(root.size() + 1));
}

// Other parameters make other operations of a request, such as "?acl".
Properties read_query(const Url& url, Names allowed) {
  Properties query;
  for (const auto& [name, value] : decode_query(url.query)) {
    // The SDKs add "x-id", which S3 ignores.
    const bool is_known = name == "x-id" || std::ranges::contains(allowed, name);
    if (!is_known || !query.emplace(name, value).second) {
      refuse(format_text("it has the parameter '{}'", name));
    }
  }
  return query;
}

// Others copy from elsewhere, make an object public, or lock it.
void check_headers(const HttpHeaders& headers) {
  const Names harmless = {"api-version",  "checksum-",     "content-sha256", "date",
                          "decoded-",     "meta-",         "mp-object-size", "sdk-",
                          "server-side-", "storage-class", "tagging",        "te",
                          "trailer",      "user-agent"};
  constexpr std::string_view kPrefix = "x-amz-";
  for (const auto& header : headers) {
    const std::string name = to_lower(header.first);
    if (!name.starts_with(kPrefix)) continue;
    const std::string_view rest = std::string_view(name).substr(kPrefix.size());
    const auto covers = [&](std::string_view known) {
      return known.ends_with('-') ? rest.starts_with(known) : rest == known;
    };
    if (std::ranges::none_of(harmless, covers)) refuse(format_text("it has the header {}", name));
  }
}

// Without comments, sections or attributes, by which the store could read it another way than we
// do.
bool is_plain_xml(std::string_view text) {
  const Names declarations = {R"(?xml version="1.0" encoding="UTF-8"?)",
                              R"(Delete xmlns="http://s3.amazonaws.com/doc/2006-03-01/")"};
  for (size_t at = 0; (at = text.find('<', at)) != std::string_view::npos;) {
    ++at;
    const std::string_view tag = text.substr(at, text.find('>', at) - at);
    const bool is_bare =
        std::ranges::all_of(tag, [](unsigned char c) { return std::isalpha(c) != 0 || c == '/'; });
    if (!is_bare && !std::ranges::contains(declarations, tag)) return false;
  }
  return true;
}

}  // namespace

S3Scope::S3Scope(std::span<const std::string> folders, bool may_write) : may_write_(may_write) {
  for (const std::string& folder : folders) {
    if (!folder.starts_with("s3://")) continue;
    ObjectName name = parse_object_name(folder);
    prefixes_.push_back({std::move(name.authority), std::move(name.key)});
  }
}

std::string S3Scope::to_policy(std::string_view partition, std::string_view kms_key) const {
  using Texts = std::vector<std::string>;
  struct Statement {
    Texts actions;
    Texts resources;
    Texts prefixes;
  };
  std::vector<Statement> statements{{.actions = {"s3:GetObject"}}};
  if (may_write_) {
    statements[0].actions.append_range(Texts{"s3:PutObject", "s3:DeleteObject",
                                             "s3:AbortMultipartUpload",
                                             "s3:ListMultipartUploadParts"});
  }
  std::map<std::string, Texts> by_bucket;
  for (const auto& [bucket, key] : prefixes_) {
    const std::string arn = format_text("arn:{}:s3:::{}", partition, bucket);
    statements[0].resources.push_back(format_text("{}/{}*", arn, key));
    by_bucket[arn].push_back(key + '*');
  }
  for (const auto& [arn, prefixes] : by_bucket) {
    statements.push_back({{"s3:ListBucket"}, {arn}, prefixes});
  }
  if (!kms_key.empty()) {
    statements.push_back({{"kms:Decrypt"}, {std::string(kms_key)}, {}});
    if (may_write_) statements.back().actions.emplace_back("kms:GenerateDataKey");
  }

  JsonWriter out;
  out.object([&] {
    out.member("Version", "2012-10-17");
    out.key("Statement").array(statements, [&](JsonWriter&, const Statement& statement) {
      out.object([&] {
        out.member("Effect", "Allow");
        out.member("Action", statement.actions);
        out.member("Resource", statement.resources);
        if (statement.prefixes.empty()) return;
        out.key("Condition").object([&] {
          out.key("StringLike").object([&] { out.member("s3:prefix", statement.prefixes); });
        });
      });
    });
  });
  return out.finish();
}

void S3Scope::check(const HttpRequest& request, const std::string& endpoint) const {
  const Url url = Url::parse(request.url);
  std::optional<std::string> key;
  const auto prefix = std::ranges::find_if(prefixes_, [&](const Prefix& one) {
    return (key = key_in(url, one.bucket, endpoint)).has_value();
  });
  if (!key) refuse("it is not for the table's bucket");
  const std::string& method = request.method;
  if (method != "GET" && method != "HEAD" && !may_write_) refuse("the caller may only read");
  check_headers(request.headers);

  if (!key->empty()) {
    const Properties query = read_query(url, {"partNumber", "uploadId", "uploads"});
    const bool is_upload = query.contains("uploads") || query.contains("uploadId");
    const bool is_known =
        method == "POST" ? is_upload
                         : std::ranges::contains(Names{"GET", "HEAD", "PUT", "DELETE"}, method) &&
                               !query.contains("uploads");
    if (!is_known) refuse("it is no plain read, write or delete");
    check_key(prefix->bucket, *key);
  } else if (method == "GET") {
    const Properties query =
        read_query(url, {"list-type", "prefix", "delimiter", "continuation-token", "start-after",
                         "marker", "max-keys", "encoding-type", "fetch-owner"});
    check_key(prefix->bucket, text_property(query, "prefix"));
  } else if (method == "POST" && read_query(url, {"delete"}).contains("delete")) {
    check_bulk_delete(prefix->bucket, request.body);
  } else {
    refuse("it is about the whole bucket");
  }
}

void S3Scope::check_key(const std::string& bucket, std::string_view key) const {
  const auto covers = [&](const Prefix& one) {
    return one.bucket == bucket && key.starts_with(one.key);
  };
  if (climbs_out(key) || std::ranges::none_of(prefixes_, covers)) {
    refuse("it reaches outside the table's locations");
  }
}

void S3Scope::check_bulk_delete(const std::string& bucket, const std::string& body) const {
  const std::optional<Message> list = parse_xml(body);
  if (!list || list->name != "Delete" || !is_plain_xml(body)) {
    refuse("the list of what it deletes is missing or unusual");
  }
  for (const Message& item : list->children) {
    if (item.name == "Quiet" && item.children.empty()) continue;
    if (item.name != "Object" || item.children.size() != 1 || !item["Key"].children.empty()) {
      refuse("it deletes by more than keys");
    }
    check_key(bucket, item["Key"].text);
  }
}

}  // namespace bergy::server
