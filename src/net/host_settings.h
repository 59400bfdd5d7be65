#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "net/http_client.h"

// What credential chains read from the machine that they run on.
namespace bergy {

// Empty when it is not set.
std::string environment_variable(const std::string& name);

// Nothing when there is no such file.
std::optional<std::string> read_settings_file(const std::string& path);
// The trimmed content of a file that `setting` names. Throws `Unauthenticated` if it is missing.
std::string read_token_file(const std::string& path, std::string_view setting);

// The standard output of a shell command, or nothing if it fails.
std::optional<std::string> output_of_command(const std::string& command);

// For a cloud's metadata service, which answers at once where there is one, and never by proxy.
HttpOptions metadata_service_options();

}  // namespace bergy
