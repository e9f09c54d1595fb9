#include "driver/cli/parser/parser.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "driver/cli/commands.h"
#include "driver/exit.h"
#include "ir/diagnostics.h"
#include "ir/text.h"
#include "runtime/host/error.h"

namespace eplc::driver {
namespace {

/// Shows an option's value alone. Which options go together is said when they do not.
class PlainHelp final : public CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_size() == 0 || option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }
};

CLI::Option* declare(CLI::App& app, const Option& option) {
  if (option.value.empty()) return app.add_flag_callback(option.name, [&option] { option.take({}); }, option.help);
  const auto take_all = [&option](const CLI::results_t& values) {
    try {
      for (const std::string& each : values) option.take(each);
    } catch (const host::UsageError& error) {
      throw CLI::ValidationError(option.name, error.what());
    }
    return true;
  };
  CLI::Option* declared = app.add_option(option.name, take_all, option.help)->type_name(option.value);
  if (option.is_repeated) declared->take_all();
  if (option.is_repeated && !option.name.starts_with('-')) declared->expected(1, -1)->allow_extra_args();
  return declared;
}

std::string examples_text(const std::vector<std::string>& examples) {
  return examples.empty() ? "" : fmt::format("Examples:\n  {}", fmt::join(examples, "\n  "));
}

void declare(CLI::App& app, const Command& command, const std::string& heading) {
  CLI::App& declared = *app.add_subcommand(command.name, command.summary);
  declared.group(heading)->footer(examples_text(command.examples))->callback(command.run);
  for (const Option& option : command.options) {
    CLI::Option* added = declare(declared, option)->required(option.is_required);
    if (option.is_hidden) added->group("");
  }
  for (const Option& option : command.options) {
    for (const std::string& other : option.needed) declared.get_option(option.name)->needs(other);
    for (const std::string& other : option.excluded) declared.get_option(option.name)->excludes(other);
  }
}

std::string explain_unknown_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  const std::string hint = ir::did_you_mean(word, commands);
  return fmt::format("there is no command '{}'\n{}", word, hint.empty() ? "see 'eplc --help'" : hint);
}

/// A misspelt option comes first, since it is the likely cause of whatever else is wrong.
std::string explain(const CLI::ParseError& error, const CLI::App& command) {
  const std::string see = fmt::format("see 'eplc {} --help'", command.get_name());
  std::vector<std::string> known;
  for (const CLI::Option* option : command.get_options()) known.push_back(option->get_name());
  for (const std::string& word : command.remaining()) {
    if (!word.starts_with('-')) continue;
    const std::string name = word.substr(0, word.find('='));
    const std::string hint = ir::did_you_mean(name, known);
    return fmt::format("'eplc {}' has no option {}\n{}", command.get_name(), name, hint.empty() ? see : hint);
  }
  for (const CLI::Option* option : command.get_options()) {
    if (dynamic_cast<const CLI::RequiredError*>(&error) != nullptr && option->get_required() && option->count() == 0) {
      return fmt::format("{} is missing: {}\n{}",
                         ir::join({option->nonpositional() ? option->get_name() : "", option->get_type_name()}, " "),
                         option->get_description(), see);
    }
  }
  return fmt::format("{}\n{}", error.what(), see);
}

/// `help run` is `run --help`, and `version` is `--version`.
std::vector<std::string> arguments_of(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && (words[0] == "help" || words[0] == "version")) {
    words.push_back("--" + words[0]);
    words.erase(words.begin());
  }
  return words;
}

}  // namespace

void dispatch(int argc, char** argv) {
  CLI::App app("Compiles stream queries into C++ for wearables, phones, gateways and servers.", "eplc");
  app.set_version_flag("--version", "eplc " EPLC_VERSION);
  app.require_subcommand(1);
  app.formatter(std::make_shared<PlainHelp>());
  app.get_formatter()->column_width(32);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.footer("'eplc COMMAND --help' has a command's options, and examples.");

  const std::vector<std::string> words = arguments_of(argc, argv);
  const std::vector<Topic> topics = all_commands();
  for (const Topic& topic : topics) {
    for (const Command& command : topic.commands) {
      if (command.run_with && !words.empty() && words[0] == command.name)
        return command.run_with({words.begin() + 1, words.end()});
      declare(app, command, topic.heading);
    }
  }
  if (words.empty()) throw Failure(Exit::usage, "name a command\n\n" + app.help());
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> named = app.get_subcommands();
    throw Failure(Exit::usage, named.empty() ? explain_unknown_command(app, words[0]) : explain(error, *named[0]));
  }
}

}  // namespace eplc::driver
