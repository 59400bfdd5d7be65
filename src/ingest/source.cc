#include "ingest/source.h"

#include <numeric>

#include "ingest/files/byte_stream.h"
#include "ingest/text/encoding.h"

namespace bergy::ingest {
namespace {

using namespace std::string_view_literals;

constexpr size_t kSampleBytes = 256 << 10;

bool has_binary_bytes(std::string_view start) {
  return std::ranges::any_of(start, [](unsigned char byte) { return byte < '\t'; });
}

// A header may well start with ORC or PAR1.
std::optional<InputFormat> binary_format_of(std::string_view start) {
  if (start.starts_with("Obj\x01")) return InputFormat::Avro;
  if (start.starts_with("ARROW1\0"sv) || start.starts_with("\xff\xff\xff\xff")) {
    return InputFormat::Arrow;
  }
  if (!has_binary_bytes(start)) return std::nullopt;
  if (start.starts_with("PAR1") || start.starts_with("PARE")) return InputFormat::Parquet;
  if (start.starts_with("ORC")) return InputFormat::Orc;
  return std::nullopt;
}

void refuse_known_strangers(std::string_view start) {
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xd0\xcf\x11\xe0")) {
    throw Error(ErrorKind::Unsupported, "the file is a spreadsheet or a zip archive",
                {.hint = "Save it as CSV, or unpack it."});
  }
  if (start.starts_with("\xfd\x37zXZ") ||
      (start.size() > 262 && start.substr(257, 5) == "ustar" && has_binary_bytes(start))) {
    throw Error(ErrorKind::Unsupported, "the file is a tar or xz archive", {.hint = "Unpack it."});
  }
}

bool looks_like_json(const std::string& name, std::string_view start) {
  const std::string extensions = to_lower(name.substr(name.rfind('/') + 1)) + ".";
  if (extensions.contains(".csv.") || extensions.contains(".tsv.")) return false;
  if (extensions.contains(".json") || extensions.contains(".ndjson.")) return true;
  start = without_padding(start);
  if (start.starts_with('[')) start = without_padding(start.substr(1));
  if (start == "]") return true;
  if (!start.starts_with('{')) return false;
  start = without_padding(start.substr(1));
  return start.starts_with('"') || start.starts_with('}');
}

Source open_text(const Input& input, const SourceOptions& options) {
  const std::string& given = options.load.text.encoding;
  const Encoding encoding = given.empty()
                                ? detect_encoding(input, options.is_thorough, options.runtime)
                                : Encoding{given};
  TextStream text(input, encoding.name);
  std::string start;
  text.append_to(start, kSampleBytes);
  if (text.has_ended() && without_padding(start).empty()) {
    return {.input = input, .description = "empty", .notes = {"The file is empty."}};
  }
  if (start.substr(0, start.find_first_of("\r\n")).contains('\0')) {
    throw Error(ErrorKind::Unsupported, "the file is not CSV, JSON, Parquet, ORC, Avro or Arrow",
                {.hint = "If it is text, name its encoding with --encoding."});
  }
  const std::optional<InputFormat> format = options.load.input_format;
  Source source = (format ? format == InputFormat::Json : looks_like_json(input.name, start))
                      ? open_json(input, encoding.name, start, options)
                      : open_csv(input, encoding.name, start, text.has_ended(), options);
  if (!encoding.example.empty()) {
    source.notes.push_back(
        format_text("The text was read as {}, as in {}. If that is wrong, pass --encoding.",
                    encoding.name, encoding.example));
  }
  return source;
}

// These formats need to seek.
Input decompressed(const Input& input, const Runtime& runtime) {
  ByteStream bytes(input);
  if (bytes.compression().empty()) return input;
  Input plain = spool(input.name, [&](std::span<char> out) {
    runtime.cancellation->check();
    return bytes.read(out);
  });
  plain.folder_values = input.folder_values;
  return plain;
}

Source open_as(std::optional<InputFormat> format, const Input& input,
               const SourceOptions& options) {
  switch (format.value_or(InputFormat::Csv)) {
    case InputFormat::Csv:
    case InputFormat::Json: return open_text(input, options);
    case InputFormat::Parquet: return open_parquet(decompressed(input, options.runtime), options);
    case InputFormat::Arrow: return open_arrow(decompressed(input, options.runtime), options);
    case InputFormat::Orc:
    case InputFormat::Avro:
      return open_orc_or_avro(decompressed(input, options.runtime), *format, options);
  }
  std::unreachable();
}

}  // namespace

size_t SourceOptions::piece_bytes() const {
  const int64_t share = runtime.memory_bytes / 128 / runtime.executor->concurrency();
  return std::clamp<int64_t>(share, 128 << 10, 1 << 20);
}

Source open_source(const Input& input, const SourceOptions& options) {
  ByteStream bytes(input);
  std::string start;
  bytes.append_to(start, 1024);
  refuse_known_strangers(start);
  const std::optional<InputFormat> given = options.load.input_format;
  Source source = open_as(given ? given : binary_format_of(start), input, options);
  if (!bytes.compression().empty()) source.description += format_text(", {}", bytes.compression());
  return source;
}

Cutter cut_batches(std::move_only_function<Batch()> next, int64_t file_size,
                   std::optional<int64_t> rows) {
  return [next = std::move(next), file_size, rows, done = int64_t{0}]() mutable -> Piece {
    Batch batch = next();
    if (!batch) return {file_size, true, [] { return Rows(); }};
    const int64_t first = std::exchange(done, done + batch->num_rows()) + 1;
    const Int128 share = rows > 0 ? Int128{file_size} * done / *rows : 0;
    return {static_cast<int64_t>(share), false, [batch = std::move(batch), first] {
              Rows parsed{.lines = std::vector<int64_t>(batch->num_rows()), .typed = batch};
              std::ranges::iota(parsed.lines, first);
              return parsed;
            }};
  };
}

}  // namespace bergy::ingest
