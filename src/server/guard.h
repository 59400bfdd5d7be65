#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "format/identifier.h"
#include "format/table_metadata.h"
#include "format/view_metadata.h"
#include "io/file_io.h"

// Every decision on who may do what, and on which files the server touches for them.
namespace bergy::server {

class Rights;
struct Call;
struct Occupant;
struct Response;

// Each includes those before it.
enum class Privilege : uint8_t {
  Public,    // Needs no token.
  SignedIn,  // Needs no grant.
  See,       // To know of the object: any grant on it, or on something in it.
  Read,
  Write,
  Manage,
};
std::string_view to_string(Privilege privilege);
// One that can be granted. Throws `Usage`.
Privilege parse_privilege(std::string_view name);

struct Object {
  enum class Kind : uint8_t { Catalog, Namespace, Table, View };

  Kind kind = Kind::Catalog;
  // A namespace has only levels.
  Identifier name;

  // The catalog for no levels.
  static Object of_namespace(const Namespace& levels) {
    return {levels.empty() ? Kind::Catalog : Kind::Namespace, {levels, ""}};
  }
  static Object of_table(const Identifier& name) { return {Kind::Table, name}; }
  static Object of_view(const Identifier& name) { return {Kind::View, name}; }

  bool is_entry() const { return kind == Kind::Table || kind == Kind::View; }
};
std::string_view to_string(Object::Kind kind);
// Dotted, and empty for the catalog.
std::string name_of(const Object& object);
// "table sales.orders".
std::string to_string(const Object& object);
Object parse_object(std::string_view kind, std::string_view name);

struct Need {
  Privilege privilege = Privilege::Manage;
  Object object;
};

struct Caller {
  // Empty where nobody signs in.
  std::string name;
  // As they were when the request came.
  std::shared_ptr<const Rights> rights;
};

// Safe to call from any thread. This class itself allows everything.
class Guard {
 public:
  virtual ~Guard() = default;

  // Who is calling. Sees every request that has a route, public ones too, before its body is
  // parsed. Throws `Unauthenticated` or `Forbidden`.
  virtual Caller authenticate(const Call& /*call*/) { return {}; }
  // Asked for each need of a route before its handler runs, and for each entry of a listing.
  virtual bool allows(const Caller& /*caller*/, const Need& /*need*/) { return true; }
  // Sees the response to every request that has a route, refusals included. Must not throw.
  virtual void record(const Call& /*call*/, const Response& /*response*/) {}

  // Follow a change that was made through the server.
  virtual void renamed(const Object& /*from*/, const Object& /*to*/) {}
  virtual void dropped(const Object& /*object*/) {}

  // These throw unless the locations in `next` are allowed. They are asked before any version is
  // written; `base` is null for the first.
  virtual void vet_table(const Identifier& /*name*/, const TableMetadata* /*base*/,
                         const TableMetadata& /*next*/) {}
  virtual void vet_staged_table(const Identifier& /*name*/, const TableMetadata& /*table*/) {}
  virtual void vet_view(const Identifier& /*name*/, const ViewMetadata* /*base*/,
                        const ViewMetadata& /*next*/) {}
  // For properties that are about to be set, among which may be a "location".
  virtual void vet_namespace(const Namespace& /*name*/, const Properties& /*properties*/) {}
  // Before a metadata file that a caller named is read, to be registered as `name`; and after.
  virtual void vet_metadata_file(const Identifier& /*name*/, const std::string& /*location*/) {}
  virtual void vet_registration(const std::string& /*location*/, const Occupant& /*occupant*/) {}

  // What the server reads, writes and deletes the files of `table` through. `io` reaches
  // everything.
  virtual std::shared_ptr<FileIO> confine(std::shared_ptr<FileIO> io, const Identifier& /*name*/,
                                          const TableMetadata& /*table*/) {
    return io;
  }
};

}  // namespace bergy::server
