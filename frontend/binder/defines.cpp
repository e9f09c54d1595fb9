// The values of `-D NAME=VALUE`.
#include <algorithm>

#include "frontend/binder/expressions.h"
#include "frontend/syntax/grammar.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using ast::expr::Literal;

std::string unquoted(const std::string& text) {
  const bool quoted = text.size() >= 2 && (text[0] == '\'' || text[0] == '"') && text.back() == text[0];
  return quoted ? text.substr(1, text.size() - 2) : text;
}

Literal as_it_looks(const std::string& text) {
  const std::string lower = lower_case(text);
  if (lower == "true" || lower == "false") return {lower == "true", ir::kBoolean};
  const bool has_digit = lower.find_first_of("0123456789") != std::string::npos;
  const auto number = has_digit ? parse::number(lower) : std::nullopt;
  return number.value_or(Literal{unquoted(text), ir::kString});
}

std::optional<ExprId> read_as(Binder& b, const std::string& text, ir::Type type) {
  if (type == ir::kString) return b.string(unquoted(text));
  const Literal literal = as_it_looks(text);
  const ExprId value = b.add(ir::Literal{literal.value}, *literal.type);
  return fitted_constant(b, value, type);
}

std::optional<ExprId> read_list(Binder& b, std::string_view text, ir::Type type) {
  std::vector<ExprId> elements;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    const auto element = read_as(b, std::string(item), ir::element_of(type));
    if (!element) return std::nullopt;
    elements.push_back(*element);
    text.remove_prefix(std::min(text.size(), item.size() + 1));
  }
  return b.call(Function::list_make, std::move(elements), type);
}

}  // namespace

std::optional<Value> defined_value(Binder& b, const ast::Name& name, std::optional<ir::Type> type) {
  const std::vector<Define>& defines = b.options.defines;
  const auto last =
      std::find_if(defines.rbegin(), defines.rend(), [&](const Define& d) { return d.name == name.text; });
  if (last == defines.rend()) return std::nullopt;
  b.catalog.used_defines.insert(name.text);
  b.depend_on(last->value);
  const ir::Type wanted = type.value_or(*as_it_looks(last->value).type);
  const auto value = wanted.list ? read_list(b, last->value, wanted) : read_as(b, last->value, wanted);
  if (value) return plain(b, *value);
  refuse(name.where, fmt::format("-D {}={} does not give {}", name.text, last->value, describe({.type = wanted})),
         "pass a value of that type");
}

}  // namespace eplc::frontend
