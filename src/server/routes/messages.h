#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "format/json_writer.h"
#include "server/call.h"

// What several operations read from a request or write to a response.
namespace bergy::server {

// At the unit separator.
Namespace split_namespace(std::string_view text);
Namespace read_namespace(const Json& json);
Identifier read_identifier(const Json& json);
// A commit's "updates", unless they are too many.
const Json& listed_updates(const Json& commit);

// The path's namespace with the body's "name".
Identifier named_in_body(const Call& call);
// The body's "metadata-location", as a URI.
std::string read_metadata_location(const Call& call);
// The `parent` of the query.
Namespace listed_parent(const Call& call);
// Refuses a body whose "identifier" is not the path's.
void check_same_identifier(const Call& call);

Response object_response(const std::function<void(JsonWriter&)>& write_members);

// The page of the sorted `names` that the query asks for, as `member`. A token is the last name
// given, so that what is made or dropped between pages shifts nothing.
Response listing(const Call& call, std::string_view member, std::vector<std::string> names,
                 const std::function<void(JsonWriter&, const std::string&)>& write_item);

}  // namespace bergy::server
