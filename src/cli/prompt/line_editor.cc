// libedit edits one buffer under one prompt. Each line of a statement is such a buffer, until the
// user goes back to an earlier line: then all of them are joined into one.

#include "cli/prompt/line_editor.h"

#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <utility>

#include "base/error.h"
#include "cli/destination.h"
#include "cli/escape.h"
#include "cli/prompt/history_file.h"
#include "cli/prompt/screen.h"

namespace bergy::cli {
namespace {

// Keys that no keyboard sends, by which our functions call libedit's and each other.
constexpr const char* kRestoreKey = "\x1b[901~";
constexpr const char* kDeleteKey = "\x1b[902~";
constexpr std::wstring_view kPasteEnd = L"\x1b[201~";

bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80; }

int count_characters(std::string_view text) {
  return static_cast<int>(std::ssize(text) - std::ranges::count_if(text, continues_character));
}

std::string common_start(const std::vector<std::string>& words) {
  const std::string& first = words.front();
  size_t length = first.size();
  for (const std::string& word : words) {
    while (!equals_ignoring_case(word.substr(0, length), first.substr(0, length))) --length;
  }
  while (length > 0 && continues_character(first[length])) --length;
  return first.substr(0, length);
}

struct Buffer {
  std::string text;
  size_t cursor = 0;

  std::string_view before() const { return std::string_view(text).substr(0, cursor); }
  std::string_view after() const { return std::string_view(text).substr(cursor); }
  // The two sides of the cursor's own line.
  std::string_view left() const { return before().substr(before().rfind('\n') + 1); }
  std::string_view right() const { return after().substr(0, after().find('\n')); }
};

}  // namespace

class LineEditor::State {
 public:
  State(SqlInput& keyboard, Language language)
      : keyboard_(keyboard), language_(std::move(language)) {
    const Utf8Locale utf8;
    editor_.reset(el_init_fd("bergy", stdin, stderr, silence_.get(), keyboard.descriptor(),
                             STDERR_FILENO, fileno(silence_.get())));
    if (!editor_ || !history_) throw std::bad_alloc();
    el_set(get(), EL_CLIENTDATA, this);
    // Nearly every terminal that the database lacks understands this one's codes.
    if (std::getenv("TERM") == nullptr || el_set(get(), EL_TERMINAL, nullptr) != 0) {
      el_set(get(), EL_TERMINAL, "xterm");
    }
    el_set(get(), EL_EDITOR, "emacs");
    el_set(get(), EL_PROMPT, +[](EditLine* editor) { return of(editor).prompt_.data(); });
    el_set(
        get(), EL_GETCFN,
        +[](EditLine* editor, wchar_t* key) { return of(editor).read_key(*key); });
    HistEvent event{};
    history(history_.get(), &event, H_SETSIZE, static_cast<int>(kHistoryEntries));
    el_set(get(), EL_HIST, history, history_.get());
    bind_keys();
  }

  std::optional<std::string> read(std::string_view prompt) {
    const Utf8Locale utf8;
    earlier_.clear();
    earlier_rows_ = 0;
    for (;;) {
      prompt_ = earlier_.empty() ? prompt : language_.continuation;
      const std::optional<std::string> line = edit();
      if (!line) return std::nullopt;
      if (!listing_.empty()) {
        list_words(std::exchange(listing_, {}));
        earlier_rows_ = 0;
      } else if (restored_) {
        erase_rows(std::exchange(earlier_rows_, 0) + rows_of(prompt_ + *line));
        earlier_.clear();
      } else {
        if (language_.is_ready(earlier_ + *line)) return earlier_ + *line;
        earlier_ += *line + '\n';
        earlier_rows_ += rows_of(prompt_ + *line);
      }
    }
  }

  bool remember(const std::string& text) {
    if (!entries_.empty() && text == entries_.back()) return false;
    entries_.push_back(text);
    HistEvent event{};
    history(history_.get(), &event, H_ENTER, text.c_str());
    return true;
  }

 private:
  using Action = int (State::*)();

  static State& of(EditLine* editor) {
    void* state = nullptr;
    el_get(editor, EL_CLIENTDATA, &state);
    return *static_cast<State*>(state);
  }

  EditLine* get() const { return editor_.get(); }

  void bind(const char* key, const char* name) { el_set(get(), EL_BIND, key, name, nullptr); }

  template <Action action>
  void bind(const char* name, std::initializer_list<const char*> keys) {
    el_set(
        get(), EL_ADDFN, name, name, +[](EditLine* editor, int /*key*/) {
          return static_cast<unsigned char>((of(editor).*action)());
        });
    for (const char* key : keys) bind(key, name);
  }

  void bind_keys() {
    bind<&State::complete>("complete", {"^I"});
    bind<&State::go_up>("go-up", {"^P", "\\e[A", "\\eOA"});
    bind<&State::go_down>("go-down", {"^N", "\\e[B", "\\eOB"});
    bind<&State::go_home>("go-home", {"^A", "\\e[H", "\\eOH", "\\e[1~"});
    bind<&State::go_to_end>("go-to-end", {"^E", "\\e[F", "\\eOF", "\\e[4~"});
    bind<&State::delete_back>("delete-back", {"^H", "^?"});
    bind<&State::break_line>("break-line", {"\\e^J", "\\e^M"});
    bind<&State::paste>("paste", {"\\e[200~"});
    bind<&State::restore>("restore", {kRestoreKey});
    bind(kDeleteKey, "em-delete-prev-char");
    bind("^R", "em-inc-search-prev");
    bind("^W", "ed-delete-prev-word");
    bind("\\e[3~", "ed-delete-next-char");
    bind("\\e[1;5C", "em-next-word");
    bind("\\e[1;5D", "ed-prev-word");
  }

  // One buffer, without its last line break.
  std::optional<std::string> edit() {
    if (restored_) el_push(get(), kRestoreKey);
    recalled_ = entries_.size();
    // libedit would show the prompt first, and let the terminal echo and edit a quick key.
    el_set(get(), EL_PREP_TERM, 1);
    mode_.emplace(keyboard_.descriptor());
    int length = 0;
    const char* entered = el_gets(get(), &length);
    mode_.reset();
    if (interruption_) {
      restored_.reset();
      listing_.clear();
      throw *std::exchange(interruption_, std::nullopt);
    }
    if (entered == nullptr) {
      report("");
      return std::nullopt;
    }
    std::string line = entered;
    if (line.ends_with('\n')) line.pop_back();
    return line;
  }

  // 1 with a key, or 0 at the end. Ctrl-C counts as Enter, so that libedit leaves the screen tidy.
  int read_key(wchar_t& key) {
    try {
      std::mbstate_t partial{};
      while (!interruption_) {
        follow_terminal();
        if (!keyboard_.is_ready()) continue;
        const std::string_view byte = keyboard_.take(1);
        if (byte.empty()) return 0;
        const size_t length = std::mbrtowc(&key, byte.data(), 1, &partial);
        if (length <= 1) return 1;
        if (length == static_cast<size_t>(-1)) partial = {};
      }
    } catch (const Error& error) {
      interruption_ = error;
    }
    key = L'\n';
    return 1;
  }

  void follow_terminal() {
    const size_t width = screen_width();
    if (std::exchange(width_, width) != width) el_resize(get());
    if (mode_->regain()) el_set(get(), EL_REFRESH);
  }

  Buffer buffer() const {
    const LineInfo& line = *el_line(get());
    return {.text = {line.buffer, line.lastchar},
            .cursor = static_cast<size_t>(line.cursor - line.buffer)};
  }

  int press(const char* key) {
    el_push(get(), key);
    return CC_NORM;
  }

  // Ends this buffer, and has the next begin as `next`.
  int start_over(Buffer next) {
    restored_ = std::move(next);
    return press("\n");
  }

  int restore() {
    const Buffer next = std::exchange(restored_, std::nullopt).value_or(Buffer());
    el_insertstr(get(), next.text.c_str());
    el_cursor(get(), -count_characters(next.after()));
    return CC_REFRESH;
  }

  int complete() {
    Buffer line = buffer();
    if (trim(line.left()).empty()) {
      el_insertstr(get(), "  ");
      return CC_REFRESH;
    }
    Completions found = language_.complete(earlier_ + line.text, earlier_.size() + line.cursor);
    if (found.words.empty() || found.start < earlier_.size()) return CC_REFRESH_BEEP;
    const std::string_view typed = line.before().substr(found.start - earlier_.size());
    const std::string common = common_start(found.words);
    if (found.words.size() > 1 && common.size() <= typed.size()) {
      listing_ = std::move(found.words);
      return start_over(std::move(line));
    }
    el_deletestr(get(), count_characters(typed));
    el_insertstr(get(), common.c_str());
    return CC_REFRESH;
  }

  int go_up() {
    const Buffer line = buffer();
    const size_t end = line.before().rfind('\n');
    if (end != std::string_view::npos) {
      const std::string_view above = line.before().substr(0, end);
      const int length = count_characters(above.substr(above.rfind('\n') + 1));
      const int column = count_characters(line.left());
      el_cursor(get(), std::min(column, length) - length - 1 - column);
      return CC_CURSOR;
    }
    if (earlier_.empty()) return recalled_ == 0 ? CC_REFRESH_BEEP : recall(recalled_ - 1);
    return start_over({.text = earlier_ + line.text, .cursor = earlier_.size() - 1});
  }

  int go_down() {
    const Buffer line = buffer();
    const size_t end = line.after().find('\n');
    if (end == std::string_view::npos) {
      return recalled_ == entries_.size() ? CC_REFRESH_BEEP : recall(recalled_ + 1);
    }
    const std::string_view below = line.after().substr(end + 1);
    const int length = count_characters(below.substr(0, below.find('\n')));
    const int column = count_characters(line.left());
    el_cursor(get(), count_characters(line.after().substr(0, end + 1)) + std::min(column, length));
    return CC_CURSOR;
  }

  int go_home() {
    el_cursor(get(), -count_characters(buffer().left()));
    return CC_CURSOR;
  }

  int go_to_end() {
    el_cursor(get(), count_characters(buffer().right()));
    return CC_CURSOR;
  }

  // libedit's own walk through the history wipes what is typed when it passes the newest entry.
  int recall(size_t entry) {
    const Buffer line = buffer();
    if (std::exchange(recalled_, entry) == entries_.size()) draft_ = line.text;
    el_cursor(get(), count_characters(line.after()));
    el_deletestr(get(), count_characters(line.text));
    el_insertstr(get(), (entry == entries_.size() ? draft_ : entries_[entry]).c_str());
    return CC_REFRESH;
  }

  int delete_back() {
    const Buffer line = buffer();
    if (line.cursor > 0 || earlier_.empty()) return press(kDeleteKey);
    const size_t end = earlier_.size() - 1;
    return start_over({.text = earlier_.substr(0, end) + line.text, .cursor = end});
  }

  int break_line() {
    el_insertstr(get(), "\n");
    return CC_REFRESH;
  }

  int paste() {
    std::wstring text;
    wchar_t key = 0;
    for (wchar_t last = 0; !text.ends_with(kPasteEnd); last = key) {
      if (el_wgetc(get(), &key) != 1 || interruption_) return CC_NORM;
      if (key != L'\n' || last != L'\r') text += key == L'\r' ? L'\n' : key;
    }
    text.resize(text.size() - kPasteEnd.size());
    el_winsertstr(get(), text.c_str());
    return CC_REFRESH;
  }

  SqlInput& keyboard_;
  Language language_;
  // Takes libedit's complaints about the terminal's database.
  std::unique_ptr<FILE, int (*)(FILE*)> silence_{std::fopen("/dev/null", "we"), std::fclose};
  std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, el_end};
  std::optional<EditingMode> mode_;
  size_t width_ = screen_width();
  std::vector<std::string> entries_;  // `history_` has them too, for Ctrl-R.
  size_t recalled_ = 0;  // One of them, or their number while `draft_` is being edited.
  std::string draft_;
  std::string prompt_;
  std::string earlier_;  // The statement's lines above this buffer.
  size_t earlier_rows_ = 0;
  std::optional<Buffer> restored_;
  std::vector<std::string> listing_;
  std::optional<Error> interruption_;
};

bool LineEditor::can_draw() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

LineEditor::LineEditor(SqlInput& keyboard, Language language)
    : state_(std::make_unique<State>(keyboard, std::move(language))) {}

LineEditor::~LineEditor() = default;

std::optional<std::string> LineEditor::read(std::string_view prompt) {
  return state_->read(prompt);
}

bool LineEditor::remember(const std::string& text) { return state_->remember(text); }

}  // namespace bergy::cli
