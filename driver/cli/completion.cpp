#include <fmt/format.h>

#include <algorithm>

#include "driver/cli/commands.h"
#include "runtime/host/error.h"

namespace eplc::driver {
namespace {

bool is_offered(const Option& option) { return option.name.starts_with('-') && !option.is_hidden; }

/// The words of a value such as `first|last|random:SEED`, without what stands for the user's own text.
std::string choices_of(const Option& option) {
  if (option.value.find('|') == std::string::npos) return "";
  std::string words = option.value;
  std::ranges::replace(words, '|', ' ');
  std::erase_if(words, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
  return words.find_first_not_of(' ') == std::string::npos ? "" : words;
}

std::vector<Command> listed_commands() {
  std::vector<Command> commands;
  for (const Topic& topic : all_commands())
    commands.insert(commands.end(), topic.commands.begin(), topic.commands.end());
  return commands;
}

/// Where it offers nothing, the shell completes file names.
std::string bash_script() {
  std::string names;
  std::string values;
  std::string options;
  for (const Command& command : listed_commands()) {
    names += " " + command.name;
    options += fmt::format("    '{} '*' -'*) words='--help", command.name);
    for (const Option& option : command.options) {
      if (!is_offered(option)) continue;
      options += " " + option.name;
      if (const std::string choices = choices_of(option); !choices.empty())
        values += fmt::format("    '{} {} '*) words='{}' ;;\n", command.name, option.name, choices);
    }
    options += "' ;;\n";
  }
  return fmt::format(R"(_eplc() {{
  local words=
  case "${{COMP_WORDS[1]}} $3 $2" in
{}{}  esac
  ((COMP_CWORD > 1)) || words='--help --version{}'
  COMPREPLY=($(compgen -W "$words" -- "$2"))
}}
complete -o default -F _eplc eplc
)",
                     values, options, names);
}

std::string fish_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text)
    quoted += letter == '\'' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  return quoted + "'";
}

std::string fish_script() {
  std::string script;
  for (const Command& command : listed_commands()) {
    script += fmt::format("complete -c eplc -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          fish_quoted(command.summary));
    for (const Option& option : command.options) {
      if (!is_offered(option)) continue;
      const bool is_long = option.name.starts_with("--");
      const std::string choices = choices_of(option);
      const std::string value = choices.empty() ? " -r" : " -x -a " + fish_quoted(choices);
      script += fmt::format("complete -c eplc -n '__fish_seen_subcommand_from {}' {} {}{} -d {}\n", command.name,
                            is_long ? "-l" : "-s", option.name.substr(is_long ? 2 : 1),
                            option.value.empty() ? "" : value, fish_quoted(option.help));
    }
  }
  return script;
}

std::string script_for(const std::string& shell) {
  if (shell == "bash") return bash_script();
  if (shell == "zsh") return "autoload -U bashcompinit && bashcompinit\n" + bash_script();
  if (shell == "fish") return fish_script();
  throw host::UsageError(fmt::format("'{}' is not bash, zsh or fish", shell));
}

}  // namespace

Command completion_command() {
  Command command{"completion",
                  "Print the script by which a shell completes eplc's commands",
                  {"source <(eplc completion bash)", "eplc completion fish > ~/.config/fish/completions/eplc.fish"}};
  auto& shell = command.runs<std::string>([](const std::string& name) { fmt::print("{}", script_for(name)); });
  command.text("shell", "bash|zsh|fish", "Your shell", shell).required();
  return command;
}

}  // namespace eplc::driver
