// The methods of java.lang.String.
#include <algorithm>

#include "frontend/binder/expressions.h"

namespace eplc::frontend {
namespace {

/// A method that is one function of the text and of more strings.
struct SimpleMethod {
  std::string_view name;
  Function function;
  std::size_t arity;
  ir::Type result;
};

constexpr SimpleMethod kSimpleMethods[] = {{"length", Function::length, 0, ir::kInt},
                                           {"toUpperCase", Function::upper, 0, ir::kString},
                                           {"toLowerCase", Function::lower, 0, ir::kString},
                                           {"trim", Function::trim, 0, ir::kString},
                                           {"concat", Function::concat, 1, ir::kString},
                                           {"replace", Function::replace, 2, ir::kString},
                                           {"startsWith", Function::starts_with, 1, ir::kBoolean},
                                           {"endsWith", Function::ends_with, 1, ir::kBoolean},
                                           {"contains", Function::contains, 1, ir::kBoolean},
                                           {"compareTo", Function::compare_to, 1, ir::kInt},
                                           {"equalsIgnoreCase", Function::equals_ignore_case, 1, ir::kBoolean},
                                           {"matches", Function::regexp, 1, ir::kBoolean},
                                           {"replaceAll", Function::replace_all, 2, ir::kString},
                                           {"split", Function::split, 1, ir::list_of(ir::kString)}};

ExprId call_simple(const Invocation& call, const SimpleMethod& method, ExprId text) {
  call.takes(method.arity);
  const bool searches = method.function == Function::regexp || method.function == Function::replace_all ||
                        method.function == Function::split;
  std::vector<ExprId> arguments{text};
  for (std::size_t i = 0; i < method.arity; ++i) {
    arguments.push_back(searches && i == 0 ? bind_regexp(call.b, call.scope, call.arguments[0])
                                           : call.argument(i, ir::kString));
  }
  return call.b.call(method.function, std::move(arguments), method.result);
}

ExprId length(Binder& b, ExprId text) { return b.call(Function::length, {text}, ir::kInt); }

ExprId substring(const Invocation& call, ExprId text) {
  Binder& b = call.b;
  const bool one_character = call.name.text == "charAt";
  call.takes(1, one_character ? 1 : 2);
  Assignments lets;
  const ExprId begin = call.argument(0, ir::kInt);
  if (call.arguments.size() == 1) text = b.share(text, lets);
  const ExprId implied_end = one_character ? b.apply(Function::add, {begin, b.int32(1)}) : length(b, text);
  const ExprId end = call.arguments.size() == 2 ? call.argument(1, ir::kInt) : implied_end;
  return b.with(lets, b.call(Function::substring, {text, begin, end}, ir::kString));
}

ExprId position(const Invocation& call, Function function, ExprId text) {
  call.takes(1, 2);
  std::vector<ExprId> arguments{text, call.argument(0, ir::kString)};
  if (call.arguments.size() == 2) {
    arguments.push_back(call.argument(1, ir::kInt));
  } else if (function == Function::index_of) {
    arguments.push_back(call.b.int32(0));
  }
  return call.b.call(function, std::move(arguments), ir::kInt);
}

/// What Java's engine has at the start of `rest`, and RE2 has not.
std::string_view missing_feature(std::string_view rest, bool in_set) {
  if (rest.size() > 1 && rest[0] == '\\')
    return (rest[1] >= '1' && rest[1] <= '9') || rest[1] == 'k' ? "backreferences" : "";
  if (in_set) return rest.starts_with("&&") || rest.starts_with('[') ? "sets inside a set" : "";
  for (const std::string_view opening : {"(?=", "(?!", "(?<=", "(?<!"}) {
    if (rest.starts_with(opening)) return "lookahead and lookbehind";
  }
  for (const std::string_view opening : {"(?>", "*+", "++", "?+"}) {
    if (rest.starts_with(opening)) return "possessive matching";
  }
  return "";
}

void check_regexp(std::string_view pattern, ir::Span where) {
  bool in_set = false;
  int depth = 0;
  for (std::size_t i = 0; i < pattern.size() && depth >= 0; ++i) {
    if (const std::string_view feature = missing_feature(pattern.substr(i), in_set); !feature.empty()) {
      unsupported(where, fmt::format("{} in a regular expression", feature),
                  "combine several tests with 'and' and 'not'");
    }
    if (pattern.substr(i).starts_with("\\Q")) {
      i = std::min(pattern.find("\\E", i), pattern.size()) + 1;
    } else if (pattern[i] == '\\') {
      ++i;
    } else if (pattern[i] == '[' || pattern[i] == ']') {
      in_set = pattern[i] == '[';
    } else if (!in_set) {
      depth += (pattern[i] == '(') - (pattern[i] == ')');
    }
  }
  if (in_set || depth != 0)
    refuse(where, "the brackets of this regular expression do not match", "write \\\\( for a plain bracket");
}

}  // namespace

std::optional<ExprId> bind_string_method(const Invocation& call, ExprId text) {
  const std::string& name = call.name.text;
  const auto* simple = std::ranges::find(kSimpleMethods, name, &SimpleMethod::name);
  if (simple != std::end(kSimpleMethods)) return call_simple(call, *simple, text);
  if (name == "substring" || name == "charAt") return substring(call, text);
  if (name == "indexOf") return position(call, Function::index_of, text);
  if (name == "lastIndexOf") return position(call, Function::last_index_of, text);
  if (name != "isEmpty") return std::nullopt;
  call.takes(0);
  return call.b.test(Function::equal, {length(call.b, text), call.b.int32(0)});
}

std::vector<std::string> string_method_names() {
  std::vector<std::string> names{"substring", "charAt", "indexOf", "lastIndexOf", "isEmpty", "equals", "toString"};
  for (const SimpleMethod& method : kSimpleMethods) names.emplace_back(method.name);
  return names;
}

ExprId bind_regexp(Binder& b, const Scope& scope, const ast::Expr& pattern) {
  const ExprId bound = bind_as(b, scope, pattern, ir::kString, "a regular expression");
  if (const auto text = b.constant<std::string>(bound)) check_regexp(*text, pattern.where);
  return bound;
}

}  // namespace eplc::frontend
