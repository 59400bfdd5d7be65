#include "base/version.h"

namespace bergy {

std::string_view version() { return BERGY_VERSION; }

}  // namespace bergy
