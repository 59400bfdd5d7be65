#pragma once

#include <cstddef>
#include <string_view>

#include "base/error.h"
#include "format/schema.h"

// How large a table's definition may be. Much of the work on one grows with the product of these.
// `kind` is `Corrupt` for what is read, and `InvalidArgument` for what is about to be written.
namespace bergy {

// At all depths, with each list's element and each map's key and value.
inline constexpr size_t kMaxColumns = 100'000;
inline constexpr size_t kMaxDottedNameBytes = 4096;
// Of an identifier, a partition spec or a sort order.
inline constexpr size_t kMaxKeyFields = 1000;
// Even a null takes this much of a batch.
inline constexpr int32_t kMaxFixedBytes = 1 << 20;

void check_limits(ErrorKind kind, const Schema& schema);
// `what` is such as "a sort order".
void check_key_fields(ErrorKind kind, std::string_view what, size_t count);

}  // namespace bergy
