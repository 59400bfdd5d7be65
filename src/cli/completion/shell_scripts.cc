// `completion`: the few lines by which a shell asks `bergy __complete`. See suggest_command.cc.

#include <string_view>

#include "base/error.h"
#include "cli/commands.h"

namespace bergy::cli {
namespace {

// Names come from a catalog, so none may pass through `compgen -W` or `eval`.
constexpr std::string_view kBash = R"sh(_bergy() {
  local kind word
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\t' read -r word _; do
      printf -v word %q "$word"
      COMPREPLY+=("${word//\\,/,}")
    done
  } < <("${1/#\~/$HOME}" __complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
  esac
  return 0
}
complete -F _bergy bergy
)sh";

constexpr std::string_view kZsh = R"sh(#compdef bergy
_bergy() {
  local -a lines described
  local line
  lines=("${(@f)$(${~words[1]} __complete "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")
  compset -P 1 '--*='
  for line in "${(@)lines[2,-1]}"; do
    described+=("${${${line%%$'\t'*}//\\/\\\\}//:/\\:}${${line#*$'\t'}:+:}${line#*$'\t'}")
  done
  case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
    *) _describe bergy described ;;
  esac
}
if [[ $funcstack[1] == _bergy ]]; then _bergy "$@"; else compdef _bergy bergy; fi
)sh";

constexpr std::string_view kFish = R"sh(function __bergy_complete
    set -l command (commandline -opc)[1]
    set -l lines ($command __complete (commandline -cp | string collect) 2>/dev/null)
    set -l option (commandline -ct | string match -r -- '^--[^=]*=')
    set -l value (commandline -ct | string replace -r -- '^--[^=]*=' '')
    set -l words $lines[2..]
    switch "$lines[1]"
        case files
            set words (__fish_complete_path "$value")
        case folders
            set words (__fish_complete_directories "$value")
    end
    printf '%s\n' "$option"$words
end
complete -c bergy -f -a '(__bergy_complete)'
)sh";

}  // namespace

void run(const CompletionCommand& command, const Context& context) {
  if (command.shell == "bash") return context.output.write_text(kBash);
  if (command.shell == "zsh") return context.output.write_text(kZsh);
  if (command.shell == "fish") return context.output.write_text(kFish);
  fail(ErrorKind::Usage, "SHELL must be bash, zsh or fish, not '{}'", command.shell);
}

}  // namespace bergy::cli
