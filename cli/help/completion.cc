#include "cli/help/completion.h"

#include <fmt/ranges.h>

#include "cli/help/help.h"

namespace kifumill::cli {
namespace {

// Bash splits words at "=", so the whole of the last word comes from the line. Where nothing is
// offered, "-o default" completes file names.
constexpr std::string_view kCompletionScript = R"(# Bash completion, from 'kifumill --completion'.
_kifumill() {{
  local typed=${{COMP_LINE:0:COMP_POINT}} command=${{COMP_WORDS[1]}} words=
  ((COMP_CWORD > 1)) || command=
  case "$command ${{typed##* }}" in
    ' '* | 'help '*) words='{first_words}' ;;
{cases}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
  [[ ${{COMPREPLY[0]-}} != *= ]] || compopt -o nospace
}}
complete -o default -F _kifumill kifumill
)";

std::string CompletionCases(const Command& command) {
  std::string cases;
  std::string flags = "--help --helpfull --flagfile=";
  for (const Flag& flag : command.flags) {
    flags += fmt::format(" --{}{}", flag.name, settings::IsSwitch(flag.name) ? "" : "=");
    const std::vector<std::string> choices = flag.setting().choices;
    if (choices.empty()) continue;
    cases += fmt::format("    '{} --{}='*) words='{}' ;;\n", command.name, flag.name,
                         fmt::join(choices, " "));
  }
  return cases +
         fmt::format("    '{0} -'*=*) ;;\n    '{0} -'*) words='{1}' ;;\n", command.name, flags);
}

}  // namespace

std::string BashCompletion() {
  std::vector<std::string_view> first_words;
  std::string cases;
  for (const Command& command : Commands()) {
    first_words.push_back(command.name);
    cases += CompletionCases(command);
  }
  for (const auto& [usage, meaning] : kProgramOptions) {
    first_words.push_back(usage.substr(0, usage.find(' ')));
  }
  return fmt::format(kCompletionScript, fmt::arg("first_words", fmt::join(first_words, " ")),
                     fmt::arg("cases", cases));
}

}  // namespace kifumill::cli
