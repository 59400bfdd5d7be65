#include "ingest/text/encoding.h"

#include <uchardet/uchardet.h>

#include "base/error.h"
#include "ingest/rows.h"

namespace bergy::ingest {
namespace {

using namespace std::string_view_literals;

constexpr size_t kBlockBytes = 1 << 20;
constexpr size_t kEvidenceBytes = 128 << 10;
// With fewer, uchardet often takes one code page for another.
constexpr int kLeastTellingBytes = 12;
constexpr const char* kWestern = "WINDOWS-1252";

bool is_high(char byte) { return static_cast<unsigned char>(byte) >= 0x80; }

// Digits, separators and line ends have a zero byte in UTF-16, on one side only.
std::optional<std::string> unicode_form_of(std::string_view start) {
  if (start.starts_with(kByteOrderMark)) return "UTF-8";
  if (start.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (start.starts_with("\xff\xfe")) return "UTF-16LE";
  if (start.starts_with("\xfe\xff")) return "UTF-16BE";
  start = start.substr(0, 4096);
  std::array<size_t, 2> zeros{};
  for (size_t i = 0; i < start.size(); ++i) zeros[i % 2] += start[i] == '\0' ? 1 : 0;
  if (std::max(zeros[0], zeros[1]) * 8 <= start.size()) return std::nullopt;
  if (zeros[1] > 8 * zeros[0]) return "UTF-16LE";
  if (zeros[0] > 8 * zeros[1]) return "UTF-16BE";
  return std::nullopt;
}

// The stretches of a file, between ASCII's controls and separators, that go beyond ASCII.
struct Evidence {
  void add(std::string_view text) {
    const auto is_gap = [](char byte) {
      return !is_high(byte) && (byte < ' ' || byte == ',' || byte == ';' || byte == '"');
    };
    for (auto at = text.begin(); (at = std::find_if(at, text.end(), is_high)) != text.end();) {
      const auto first = std::find_if(std::make_reverse_iterator(at), text.rend(), is_gap).base();
      at = std::find_if(at, text.end(), is_gap);
      const std::string_view stretch(first, at);
      const bool is_valid = is_utf8(stretch);
      ++(is_valid ? valid : invalid);
      if (is_valid && valid == 1) first_valid = stretch;
      if (is_valid || words.size() >= kEvidenceBytes || !distinct.emplace(stretch).second) continue;
      words.append(stretch).push_back('\n');
    }
  }

  int64_t valid = 0;  // As UTF-8.
  int64_t invalid = 0;
  std::string first_valid;
  std::set<std::string> distinct;
  std::string words;
};

std::string decoded(const std::string& encoding, std::string bytes) {
  std::string text;
  Decoder(encoding).decode(bytes, true, text);
  return text;
}

// Files come from Windows, whose code pages extend the standards that uchardet names.
std::string guess_code_page(const std::string& words) {
  const std::unique_ptr<uchardet, void (*)(uchardet_t)> detector(uchardet_new(), uchardet_delete);
  uchardet_handle_data(detector.get(), words.data(), words.size());
  uchardet_data_end(detector.get());
  const std::string name = uchardet_get_charset(detector.get());
  if (name == "ISO-8859-1") return kWestern;
  if (name == "SHIFT_JIS") return "CP932";
  if (name == "EUC-KR" || name == "UHC") return "CP949";
  if (name == "BIG5") return "CP950";
  if (name == "MAC-CYRILLIC") return "MACCYRILLIC";
  if (name == "MAC-CENTRALEUROPE") return "MACCENTRALEUROPE";
  return name;
}

bool has_control_codes(std::string_view text) {
  return std::ranges::adjacent_find(text, [](char first, char second) {
           return first == '\xc2' && static_cast<unsigned char>(second) < 0xa0;
         }) != text.end();
}

// Other code pages, read as this one, give runs of accents and symbols inside words.
bool reads_as_western(std::string_view words) {
  const auto is_letter = [](unsigned char byte) { return byte >= 0xc0 || std::isalpha(byte) != 0; };
  constexpr std::string_view kFitsInWords =
      "\x85\x8a\x8c\x8e\x92\x96\x97\x9a\x9c\x9e\xa0\xad\xb4\xb7";
  for (size_t i = 1; i + 1 < words.size(); ++i) {
    if (!is_high(words[i])) continue;
    if (is_high(words[i - 1]) && is_high(words[i + 1]) &&
        !words.substr(i - 1, 3).contains('\xa0')) {
      return false;
    }
    if (!is_letter(words[i]) && !kFitsInWords.contains(words[i]) && is_letter(words[i - 1]) &&
        is_letter(words[i + 1])) {
      return false;
    }
  }
  return true;
}

Encoding choose_code_page(const std::string& words) {
  const std::string guess = guess_code_page(words);
  const std::string western = decoded(kWestern, words);
  const std::string text = guess.empty() ? western : decoded(guess, words);
  const std::string example = shown(text.substr(0, text.find('\n')));
  if (is_utf8(text) && !has_control_codes(text)) {
    if (text == western && reads_as_western(words)) return {kWestern, example};
    if (text != western && std::ranges::count_if(words, is_high) >= kLeastTellingBytes) {
      return {guess, example};
    }
  }
  throw Error(
      ErrorKind::InvalidArgument,
      format_text("the text is not UTF-8, and its encoding is uncertain: as {} it reads {}",
                  guess.empty() ? kWestern : guess, example),
      {.hint = "Name it with --encoding, such as windows-1252, windows-1250, cp932 or cp949."});
}

}  // namespace

Encoding detect_encoding(const Input& input, bool is_thorough, const Runtime& runtime) {
  ByteStream bytes(input);
  std::string block;
  bool has_more = bytes.append_to(block, kBlockBytes) == kBlockBytes;
  if (auto form = unicode_form_of(block)) return {std::move(*form)};

  Evidence evidence;
  while (true) {
    runtime.cancellation->check();
    const size_t whole = has_more ? block.find_last_of("\n\r,;\t") + 1 : block.size();
    evidence.add({block.data(), whole});
    if (!has_more || (!is_thorough && evidence.invalid == 0)) break;
    block.erase(0, whole == 0 ? block.size() : whole);
    has_more = bytes.append_to(block, kBlockBytes) == kBlockBytes;
  }
  // Text in a code page is seldom valid by chance, so that file is UTF-8 with some damaged rows.
  if (evidence.valid * 4 >= evidence.invalid) return {};
  Encoding encoding = choose_code_page(evidence.words);
  if (evidence.valid == 0 || encoding.name != kWestern) return encoding;
  throw Error(ErrorKind::InvalidArgument,
              format_text("the file seems to mix two encodings: {} is UTF-8, and {} is {}",
                          shown(evidence.first_valid), encoding.example, kWestern),
              {.hint = "Choose one with --encoding; with utf-8, --rejects collects the others."});
}

Decoder::Decoder(const std::string& encoding)
    : converter_(::iconv_open("UTF-8", encoding.c_str())) {
  if (reinterpret_cast<intptr_t>(converter_) == -1) {
    throw Error(ErrorKind::Usage, format_text("'{}' is not a known encoding", encoding),
                {.hint = "Give --encoding a name that 'iconv -l' lists, such as windows-1252."});
  }
  if (encoding.contains("-16")) unit_bytes_ = to_upper(encoding).starts_with("UTF") ? 2 : 1;
  if (to_upper(encoding).starts_with("UTF-32")) unit_bytes_ = 4;
}

void Decoder::decode(std::string& bytes, bool is_last, std::string& out) {
  char* in = bytes.data();
  size_t in_left = bytes.size();
  std::array<char, 64 << 10> buffer;
  for (bool is_done = false; !is_done;) {
    // At the end, the converter gives up a letter that it held in case an accent followed.
    const bool is_flushing = is_last && in_left == 0;
    char* next = buffer.data();
    size_t room = buffer.size();
    const size_t result = ::iconv(converter_, is_flushing ? nullptr : &in, &in_left, &next, &room);
    const int failure = result == static_cast<size_t>(-1) ? errno : 0;
    out.append(buffer.data(), next);
    if (failure == EILSEQ || (failure == EINVAL && is_last)) {
      out.push_back('\xff');
      const size_t skipped = std::min(unit_bytes_, in_left);
      in += skipped;
      in_left -= skipped;
    } else {
      is_done = failure != E2BIG && (is_flushing || !is_last);
    }
  }
  bytes.erase(0, bytes.size() - in_left);
}

TextStream::TextStream(const Input& input, const std::string& encoding) : bytes_(input) {
  if (!equals_ignoring_case(encoding, "UTF-8") && !equals_ignoring_case(encoding, "UTF8")) {
    decoder_ = std::make_unique<Decoder>(encoding);
  }
}

void TextStream::append_to(std::string& out, size_t size) {
  if (has_ended_) return;
  const size_t before = out.size();
  has_ended_ = bytes_.append_to(decoder_ ? undecoded_ : out, size) < size;
  if (decoder_) decoder_->decode(undecoded_, has_ended_, out);
  if (!std::exchange(has_begun_, true) &&
      std::string_view(out).substr(before).starts_with(kByteOrderMark)) {
    out.erase(before, kByteOrderMark.size());
  }
}

}  // namespace bergy::ingest
