#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "catalog/pointer_catalog.h"
#include "server/http/message.h"

// Errors as the REST protocol spells them. Java's client shows these messages as its own, and
// programs and its compatibility kit match on how they begin.
namespace bergy::server {

// An error with the protocol's status and type. Other errors get theirs from their kind.
class Refusal : public Error {
 public:
  // `type` is of static storage.
  Refusal(ErrorKind kind, std::string_view type, std::string message, int status = 0)
      : Error(kind, std::move(message)),
        type_(type),
        status_(status != 0 ? status : traits_of(kind).http_status) {}

  std::string_view type() const { return type_; }
  int status() const { return status_; }

 private:
  std::string_view type_;
  int status_;
};

// Levels joined by dots, without quotes.
std::string plain_name(const Identifier& name);
// "Table" or "View".
std::string_view title_of(EntryKind kind);

Refusal no_such_namespace(const Namespace& name);
Refusal no_such(EntryKind kind, const Identifier& name);
Refusal already_exists(std::string message);
Refusal missing_file(const std::string& location);

// Refuses a location that is relative, and so would mean something else to every client.
void check_location(std::string_view location);
// For a table or a view: its location and where its metadata goes, as far as they are new.
template <typename Metadata>
void check_new_locations(const Metadata* base, const Metadata& next) {
  if (base == nullptr || base->location != next.location) check_location(next.location);
  const std::string folder = text_property(next.properties, "write.metadata.path");
  if (!folder.empty()) check_location(folder);
}

Response error_response(int status, std::string_view type, std::string_view message);
Response error_response(const Error& error);
// Empty for a response of another shape.
std::string error_message_of(const Response& response);
// For a request that had no effect, and that may be sent again.
Response try_again_later(std::string_view message);

}  // namespace bergy::server
