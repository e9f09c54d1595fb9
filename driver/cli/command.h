#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// What a command takes, as plain values. The parser, `--help` and shell completion are all made from them.
namespace eplc::driver {

/// A name without a `-` is an argument that goes by its position.
struct Option {
  std::string name;
  /// What help calls its value, such as `FILE` or `jsonl|csv`; empty for a flag.
  std::string value;
  std::string help;
  /// Called for each value, and may throw `UsageError`.
  std::function<void(const std::string&)> take;

  bool is_required = false;
  bool is_repeated = false;
  bool is_hidden = false;
  std::vector<std::string> needed;
  std::vector<std::string> excluded;

  Option& required() { return is_required = true, *this; }
  Option& repeated() { return is_repeated = true, *this; }
  Option& hidden() { return is_hidden = true, *this; }
  Option& needs(std::string other) { return needed.push_back(std::move(other)), *this; }
  Option& excludes(std::string other) { return excluded.push_back(std::move(other)), *this; }
};

struct Command {
  std::string name;
  std::string summary;
  /// Whole command lines, for `--help`.
  std::vector<std::string> examples;
  std::deque<Option> options;
  /// Returns when it is done, and otherwise throws `Failure`.
  std::function<void()> run;
  /// Set instead of `run` by a command that reads its own arguments.
  std::function<void(const std::vector<std::string>&)> run_with;

  /// Makes the settings that the options fill in, and that `action` is then called with.
  template <class Settings, class Action>
  Settings& runs(Action action) {
    const auto made = std::make_shared<Settings>();
    run = [action, made] { action(*made); };
    return *made;
  }

  Option& value(std::string option, std::string value, std::string help, std::function<void(const std::string&)> take);
  Option& flag(std::string option, std::string help, bool& to, bool setting = true);
  /// Neither takes an empty value.
  Option& text(std::string option, std::string value, std::string help, std::string& to);
  Option& texts(std::string option, std::string value, std::string help, std::vector<std::string>& to);

  /// Sets `to` to `parse(text)`, or for a vector adds that.
  template <class To, class Parse>
  Option& parsed(std::string option, std::string value_name, std::string help, To& to, Parse parse) {
    if constexpr (requires { to.push_back(parse(std::string())); }) {
      const auto add = [&to, parse](const std::string& text) { to.push_back(parse(text)); };
      return value(std::move(option), std::move(value_name), std::move(help), add).repeated();
    } else {
      const auto set = [&to, parse](const std::string& text) { to = parse(text); };
      return value(std::move(option), std::move(value_name), std::move(help), set);
    }
  }
};

/// A whole number from 0 up, and from 1 up. They throw `UsageError`.
std::uint64_t parse_whole(std::string_view text);
std::uint64_t parse_count(std::string_view text);

}  // namespace eplc::driver
