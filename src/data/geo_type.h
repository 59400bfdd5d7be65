#pragma once

#include <memory>
#include <string_view>

#include <arrow/type_fwd.h>

#include "format/type.h"

namespace bergy {

inline constexpr std::string_view kGeoExtensionName = "geoarrow.wkb";

// The `geoarrow.wkb` extension type of a geometry or a geography.
std::shared_ptr<arrow::DataType> to_geo_extension(const Type& type);

// The reverse, from such a type's serialised metadata.
Type from_geo_extension(std::string_view metadata);

}  // namespace bergy
