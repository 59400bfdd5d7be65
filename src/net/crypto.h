#pragma once

#include <string>
#include <string_view>

namespace bergy {

// Digests are raw bytes; `to_hex` of base/text.h spells them.
std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);
// Only for protocols that prescribe them.
std::string md5(std::string_view bytes);
std::string sha1(std::string_view bytes);

// Fit for keys, unlike a `Runtime`'s randomness.
std::string random_bytes(size_t count);
// In a time that does not depend on where they differ.
bool equal_secrets(std::string_view a, std::string_view b);

// RSASSA-PKCS1-v1_5 over SHA-256. Throws `Usage` if the key is no unencrypted PEM private key.
std::string sign_rs256(std::string_view private_key_pem, std::string_view bytes);

}  // namespace bergy
