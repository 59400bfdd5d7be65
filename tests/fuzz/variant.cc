#include "format/variant.h"

#include "format/json_reader.h"
#include "fuzz/target.h"

namespace bergy::fuzz {
namespace {

void check_json(std::string_view json) {
  const Variant variant = variant_from_json(json);
  must_accept("a variant that Bergy made can be read",
              [&] { variant_from_json(variant_to_json(variant.metadata, variant.value)); });
}

// 'j' and JSON, or the length of the metadata in one byte, the metadata, and the value.
void run(std::string_view input) {
  if (input.empty()) return;
  const auto first = static_cast<uint8_t>(input.front());
  input.remove_prefix(1);
  if (first == 'j') return check_json(input);
  const std::string_view metadata = input.substr(0, first);
  const std::string_view value = input.substr(metadata.size());
  accepts([&] { decode_variant_names(metadata); });
  accepts([&] { is_variant_object(value) && decode_variant_object(value).empty(); });
  const std::string json = variant_to_json(metadata, value);
  require(is_utf8(json), "JSON is UTF-8", json);
}

std::string joined(const Variant& variant) {
  return static_cast<char>(variant.metadata.size()) + variant.metadata + variant.value;
}

std::vector<std::string> seeds() {
  std::vector<std::string> inputs;
  for (const std::string json :
       {R"({"a":[1,-300,70000,5000000000,1.50,1e300,null,true],"b":{"c":"é\n\ud83d\ude00"}})",
        R"([[],{},"",123456789012345678901234567890.123])"}) {
    inputs.push_back('j' + json);
    inputs.push_back(joined(variant_from_json(json)));
  }
  const std::string no_names = encode_variant_names({});
  for (const TypeKind kind : {TypeKind::Time, TypeKind::Timestamp, TypeKind::TimestampTzNs}) {
    inputs.push_back(joined({no_names, encode_variant_primitive({kind}, int64_t{1'000'000})}));
  }
  return inputs;
}

}  // namespace

Target variant_target() { return {"variant", run, seeds}; }

}  // namespace bergy::fuzz
