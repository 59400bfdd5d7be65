#include "manifest/puffin.h"

#include "base/compression.h"
#include "fuzz/sample.h"
#include "fuzz/target.h"
#include "manifest/byte_order.h"
#include "manifest/deletion_vector.h"

namespace bergy::fuzz {
namespace {

constexpr const char* kLocation = "mem://lake/input.puffin";

void check_vector(std::string_view blob) {
  const PositionSet positions = decode_deletion_vector(blob);
  must_accept("a vector that was read can be written", [&] {
    require(decode_deletion_vector(encode_deletion_vector(positions)) == positions,
            "a round trip changes no position");
  });
}

// With the length and the checksum that a fuzzer would never find.
std::string as_blob(std::string_view body) {
  std::string blob;
  append_integer(blob, static_cast<uint32_t>(body.size()), std::endian::big);
  blob += body;
  append_integer(blob, crc32_of(body), std::endian::big);
  return blob;
}

void run(std::string_view input) {
  if (!input.starts_with('P')) return check_vector(as_blob(input));
  MemoryFileIO io;
  io.put(kLocation, input);
  for (const PuffinBlob& blob : read_puffin_footer(io, kLocation).blobs) {
    const std::string bytes = read_puffin_blob(io, kLocation, blob);
    if (blob.type == "deletion-vector-v1") check_vector(bytes);
  }
}

std::vector<std::string> seeds() {
  std::vector<std::string> inputs = sample_files("", ".puffin");
  MemoryFileIO io;
  PuffinWriter writer(io, kLocation, {{"created-by", "a seed"}});
  writer.add({.type = "sketch", .fields = {1, 2}, .codec = "zstd"}, std::string(500, 'x'));
  writer.finish();
  inputs.push_back(io.read(kLocation));

  // An array, a run and a bitset, under two keys.
  PositionSet positions{1, 5, uint64_t{1} << 40U};
  positions.addRange(100'000, 110'000);
  for (const uint64_t count : {0, 5000}) {
    for (uint64_t i = 0; i < count; ++i) positions.add((1U << 20U) + (3 * i));
    const std::string blob = encode_deletion_vector(positions);
    inputs.push_back(blob.substr(4, blob.size() - 8));
  }
  return inputs;
}

}  // namespace

Target puffin_target() { return {"puffin", run, seeds}; }

}  // namespace bergy::fuzz
