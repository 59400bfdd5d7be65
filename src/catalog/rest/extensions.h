#pragma once

#include <string_view>

// What Bergy's client and server agree on beyond the REST specification. The server advertises
// each extension in the `overrides` of /v1/config, with the value "true", and only when the
// catalog behind it can keep the promise. Other clients ignore them.
namespace bergy::rest {

// One-instant reads.
//
//   GET /v1/{prefix}/bergy/pins
//   200 {"tables": [{"namespace": ["sales"], "name": "orders", "pin": "..."}, ...]}
//
// lists, unpaged, every table that the caller may read, as they all were at one instant.
//
//   GET /v1/{prefix}/namespaces/{namespace}/tables/{table}?bergy-pin=PIN
//
// is the standard load, with its grants and credentials, of the version that the pin stands for,
// even if the table has since been changed, renamed or dropped.
//
// A pin is opaque to the client. The server seals the table's name and version in it with a key
// that all servers of one catalog share, so it keeps no state for a pin, and a caller can name no
// file of their own choosing. A pin that it did not issue for this table gets 400. One whose
// metadata file has been deleted gets 409.
inline constexpr std::string_view kPinsProperty = "bergy.pins";
inline constexpr std::string_view kPinsPath = "bergy/pins";  // After the prefix.
inline constexpr std::string_view kPinParameter = "bergy-pin";

// Checked reads. POST /v1/{prefix}/transactions/commit applies every entry or none, and takes
// entries with `"updates": []`. Their requirements are checked atomically with the swap of the
// others. Such a table needs only the right to read, and gets no new metadata file.
inline constexpr std::string_view kCheckedReadsProperty = "bergy.checked-reads";

// Exact bases. A table's commit may have the member "bergy-base", a metadata location. Unless that
// is still the table's, or the commit is an append that the server rebases, it gets 409.
inline constexpr std::string_view kExactBaseProperty = "bergy.exact-base";
inline constexpr std::string_view kExactBaseMember = "bergy-base";

// The member of a snapshot's summary, with the value "true", that marks an append which read no
// table and is part of no transaction. The server may rebase it without the table's asking. It
// then answers with the table as committed, where the snapshot has the same id and manifests, and
// a new parent, sequence number and manifest list. Removing the first list is left to the client.
inline constexpr std::string_view kBlindAppendMark = "bergy.blind-append";

}  // namespace bergy::rest
