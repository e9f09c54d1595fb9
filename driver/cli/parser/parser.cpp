#include "driver/cli/parser/parser.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "driver/cli/commands.h"
#include "driver/exit.h"
#include "ir/diagnostics.h"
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
      throw host::UsageError(fmt::format("{}: {}", option.name, error.what()));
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

std::string explain(const CLI::ParseError& error, CLI::App& app, const char* first_argument) {
  if (!app.get_subcommands().empty()) {
    return fmt::format("{}\nsee 'eplc {} --help'", error.what(), app.get_subcommands()[0]->get_name());
  }
  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  const std::string hint = first_argument != nullptr ? ir::did_you_mean(first_argument, commands) : "";
  return fmt::format("the first argument must be one of {}\n{}", fmt::join(commands, ", "),
                     hint.empty() ? "see 'eplc --help'" : hint);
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

  const std::vector<Topic> topics = all_commands();
  for (const Topic& topic : topics) {
    for (const Command& command : topic.commands) {
      if (command.run_with && argc > 1 && argv[1] == command.name) return command.run_with({argv + 2, argv + argc});
      declare(app, command, topic.heading);
    }
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Failure(Exit::usage, explain(error, app, argv[1]));
  }
}

}  // namespace eplc::driver
