#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/properties.h"

namespace bergy {

// `AWS_PROFILE`, or "default".
std::string default_aws_profile();

// A profile's settings from AWS's configuration and credentials files, the second overriding the
// first, together with those of the SSO session that it names. Nothing if neither file has it.
std::optional<Properties> read_aws_profile(std::string_view name);

}  // namespace bergy
