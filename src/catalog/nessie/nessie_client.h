#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog_refs.h"
#include "catalog/rest/authenticator.h"
#include "format/json_reader.h"
#include "format/json_writer.h"

namespace bergy::nessie {

// A namespace's levels, and for a table or view then its name.
using Key = std::vector<std::string>;

inline constexpr std::string_view kNamespace = "NAMESPACE";
inline constexpr std::string_view kTable = "ICEBERG_TABLE";
inline constexpr std::string_view kView = "ICEBERG_VIEW";

struct Content {
  std::string type;
  // Stays through changes and renames. Empty for new content.
  std::string id;
  std::string metadata_location;
  Properties properties;
  // As it was read, or is to be written.
  std::string json;
};

// Some of what a branch or a tag held at one commit.
struct Tree {
  CatalogRef ref;
  std::map<Key, Content> contents;

  const Content* find(const Key& key) const;
};

struct Change {
  std::string_view type;  // "PUT", "DELETE" or "UNCHANGED".
  Key key;
  std::string content;
};

// Nessie's API, version 2. A `ref` is "NAME", "NAME@HASH", or empty for the default branch. Safe to
// call from any thread.
class Client {
 public:
  Client(const Properties& properties, Runtime runtime);

  Tree read(const std::string& ref, const std::vector<Key>& keys);
  // Everything at any depth under `prefix`, and what is at it.
  Tree read_under(const std::string& ref, const Key& prefix);
  // Throws `Conflict` if one of the keys has changed on the branch since `base`.
  void commit(const CatalogRef& base, const std::string& message,
              const std::vector<Change>& operations);

  CatalogRef find_ref(const std::string& ref);
  std::vector<CatalogRef> list_refs();
  void create_ref(const std::string& name, RefKind kind, const CatalogRef& from);
  void drop_ref(const CatalogRef& ref);
  void merge(const CatalogRef& from, const CatalogRef& into);

 private:
  struct Call {
    std::string method = "GET";
    std::string path;
    QueryParameters query;
    std::function<void(JsonWriter&)> members;
    bool changes = false;
  };

  // Gives `read` each page of the reply.
  void send(Call call, const std::function<void(const Json&)>& read = nullptr);
  HttpResponse exchange(const Call& call);

  Runtime runtime_;
  std::string url_;
  std::string author_;
  std::shared_ptr<const HttpClient> http_;
  rest::Authenticator authenticator_;
};

}  // namespace bergy::nessie
