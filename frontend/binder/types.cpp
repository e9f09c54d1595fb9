#include "frontend/binder/types.h"

#include <algorithm>

#include "frontend/binder/statements.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

struct NamedType {
  std::string_view name;
  ir::Type type;
};

// A date is its milliseconds since 1970, and an object or a map is whatever the event's JSON holds.
constexpr NamedType kTypes[] = {
    {"boolean", ir::kBoolean}, {"bool", ir::kBoolean},       {"byte", ir::kByte},          {"short", ir::kShort},
    {"int", ir::kInt},         {"integer", ir::kInt},        {"long", ir::kLong},          {"bigint", ir::kLong},
    {"float", ir::kFloat},     {"double", ir::kDouble},      {"string", ir::kString},      {"varchar", ir::kString},
    {"file", ir::kFile},       {"char", ir::kString},        {"character", ir::kString},   {"date", ir::kLong},
    {"calendar", ir::kLong},   {"localdatetime", ir::kLong}, {"zoneddatetime", ir::kLong}, {"instant", ir::kLong},
    {"timestamp", ir::kLong},  {"uuid", ir::kString},        {"list", ir::kDynamic},       {"object", ir::kDynamic},
    {"map", ir::kDynamic},     {"hashmap", ir::kDynamic}};

std::vector<std::string> builtin_type_names() {
  std::vector<std::string> names;
  for (const NamedType& type : kTypes) names.emplace_back(type.name);
  return names;
}

void refuse_java_class(const ast::Name& name) {
  const bool is_big = is_one_of(lower_case(name.text.substr(name.text.rfind('.') + 1)), {"bigdecimal", "biginteger"});
  if (!is_big && !name.text.starts_with("java.")) return;
  unsupported(name.where, fmt::format("the Java class '{}'", name.text),
              is_big ? "use double or long" : "declare a schema");
}

std::string cast_hint(const Value& value, ir::Type to) {
  if (to.file && value.type.scalar == ir::Scalar::string) return "declare its field as 'file'";
  if (value.type.file) return "only an operator can read a file";
  if (value.type.list && !to.list) return "pick an element, as in [0]";
  if (value.is_event()) return "pick one of its fields";
  if (to.list) return "write an array as {a, b}";
  if (to == ir::kBoolean && !value.is(ir::kDynamic)) return "compare it with something";
  if (value.is(ir::kBoolean) && ir::is_number(to)) return "write case when ... then 1 else 0 end";
  return fmt::format("convert it with cast(..., {})", ir::to_string(to));
}

[[noreturn]] void mismatch(const Value& value, const Value& target, ir::Span where, std::string_view role) {
  refuse(where, fmt::format("{} must be {}, but this is {}", role, describe(target), describe(value)),
         target.is_event() ? "make one with new {field = value}" : cast_hint(value, target.type));
}

ExprId widen_list(Binder& b, ExprId list, ir::Type to) {
  Assignments lets;
  list = b.share(list, lets);
  const ColumnId index = b.column("i", ir::kInt);
  const ExprId element = b.call(Function::list_at, {list, b.ref(index)}, ir::element_of(b.type(list)));
  const ir::Fold fold{ir::Range{index, b.call(Function::list_size, {list}, ir::kInt)},
                      {ir::AggregateFunction::collect, {b.cast(element, ir::element_of(to))}}};
  return b.with(lets, b.only_if(b.is_present(list), b.add(fold, to)));
}

Value convert_event(Binder& b, const Value& value, const Value& target, ir::Span where, std::string_view role) {
  for (const Member& member : value.members) {
    if (member.hidden || member.from_wildcard || target.find(member.name)) continue;
    refuse(member.where.end > 0 && value.schema.empty() ? member.where : where,
           fmt::format("{} has no field '{}'", role, member.name), suggest(member.name, target.member_names()));
  }
  Value result = target;
  result.id = value.id;
  for (Member& member : result.members) {
    // What `x?` reads of a parent or a variant stream may be a declared field of the event that came.
    const auto given = std::ranges::find_if(value.members, [&](const Member& candidate) {
      const bool can_be_dynamic = candidate.value.kind == Value::Kind::plain;
      return candidate.name == member.name && (candidate.hidden == member.hidden || (member.hidden && can_be_dynamic));
    });
    const bool missing = given == value.members.end();
    member.value = convert(b, missing ? untyped_null(b) : given->value, member.value,
                           missing || !value.schema.empty() ? where : given->where,
                           fmt::format("field '{}' of {}", member.name, role));
  }
  return result;
}

/// The type that both convert to, if there is one.
std::optional<Value> common(const Value& first, const Value& second) {
  if (first.is_null() || (first.is(ir::kDynamic) && !second.is_null() && !second.is_event())) return second;
  if (second.is_null() || same_shape(first, second) || (second.is(ir::kDynamic) && !first.is_event())) return first;
  if (first.is_number() && second.is_number()) return Value{.type = promoted(first.type, second.type)};
  if (first.is_event() && second.is_event() && first.member_names() == second.member_names()) return first;
  return std::nullopt;
}

}  // namespace

std::optional<ir::Type> builtin_type(const ast::TypeName& name) {
  std::string_view text = name.name.text;
  if (text.starts_with("java.")) text.remove_prefix(text.rfind('.') + 1);
  const auto* found = std::ranges::find(kTypes, lower_case(text), &NamedType::name);
  if (found == std::end(kTypes)) return std::nullopt;
  return name.array ? ir::list_of(found->type) : found->type;
}

ir::Type require_builtin_type(const ast::TypeName& name) {
  if (const auto type = builtin_type(name)) return *type;
  refuse_java_class(name.name);
  refuse(name.name.where, fmt::format("unknown type '{}'", name.name.text),
         suggest(name.name.text, builtin_type_names()));
}

Value null_of_type(Binder& b, const ast::TypeName& name) {
  const std::optional<Value> schema = find_event_type(b, name.name);
  if (const auto type = builtin_type(name); type && !schema) return plain(b, b.null(*type));
  if (!schema) {
    refuse_java_class(name.name);
    std::vector<std::string> known = builtin_type_names();
    for (const std::string& stream : b.catalog.streams.names()) known.push_back(stream);
    b.unknown("type", name.name, known);
  }
  const Override at(b.here, name.name.where);
  if (!name.array) return null_like(b, *schema);
  return map_to_lists(b, *schema, [&](ExprId id) { return b.null(ir::list_of(b.type(id))); });
}

ir::Type promoted(ir::Type first, ir::Type second) {
  if (first == ir::kFloat && second == ir::kFloat) return ir::kFloat;
  if (ir::is_floating(first) || ir::is_floating(second)) return ir::kDouble;
  return first == ir::kLong || second == ir::kLong ? ir::kLong : ir::kInt;
}

bool widens(ir::Type from, ir::Type to) {
  return from == to || (ir::is_number(from) && ir::is_number(to) && from.scalar < to.scalar);
}

std::optional<ExprId> fitted_constant(Binder& b, ExprId value, ir::Type type) {
  if (widens(b.type(value), type) || (type == ir::kFloat && b.constant<double>(value))) return b.cast(value, type);
  const auto whole = b.constant<std::int64_t>(value);
  if (!whole || !ir::is_integer(type)) return std::nullopt;
  const std::int64_t bound = std::int64_t{1} << (type == ir::kByte ? 7 : type == ir::kShort ? 15 : 31);
  return *whole >= -bound && *whole < bound ? std::optional(b.add(ir::Literal{*whole}, type)) : std::nullopt;
}

ExprId as_number(Binder& b, const Value& value, ir::Span where, std::string_view role) {
  if (value.is_null()) return b.null(ir::kInt);
  if (value.is_number()) return value.id;
  refuse(where, fmt::format("{} must be a number, but this is {}", role, describe(value)),
         cast_hint(value, ir::kDouble));
}

ExprId as_ordered(const Value& value, ir::Span where, std::string_view role) {
  if (value.is_number() || value.is(ir::kString) || value.is(ir::kBoolean) || value.is_null()) return value.id;
  refuse(where, fmt::format("{} must be a number or a string, but this is {}", role, describe(value)),
         "use a field or an element that is one");
}

ExprId as_type(Binder& b, const Value& value, ir::Type type, ir::Span where, std::string_view role) {
  return convert(b, value, {.type = type}, where, role).id;
}

Value convert(Binder& b, const Value& value, const Value& target, ir::Span where, std::string_view role) {
  if (target.kind == Value::Kind::nested_array) return target;
  if (usable(b, value).is_null()) return null_like(b, target);
  if (value.is_event() != target.is_event() || target.is_null()) mismatch(value, target, where, role);
  if (value.is_event() && value.type == target.type) return convert_event(b, value, target, where, role);
  if (const auto fitted = fitted_constant(b, value.id, target.type)) return plain(b, *fitted);
  if (target.type == ir::kDynamic && !value.type.file)
    return plain(b, b.call(Function::to_dynamic, {value.id}, ir::kDynamic));
  if (value.type.list && target.type.list && widens(ir::element_of(value.type), ir::element_of(target.type))) {
    return plain(b, widen_list(b, value.id, target.type));
  }
  mismatch(value, target, where, role);
}

void unify(Binder& b, std::vector<Value>& values, std::string_view what) {
  Value target = untyped_null(b);
  for (const Value& value : values) {
    const auto wider = common(target, value);
    if (!wider) {
      refuse(b.here, fmt::format("cannot {} {} and {}", what, describe(target), describe(value)),
             target.is_event() || value.is_event() ? "use their fields" : "convert one with cast(..., type)");
    }
    target = *wider;
  }
  for (Value& value : values) {
    const bool unwraps = value.is(ir::kDynamic) && !target.is(ir::kDynamic);
    value = unwraps ? plain(b, b.call(Function::from_dynamic, {value.id}, target.type))
                    : convert(b, value, target, b.here, "this value");
  }
}

}  // namespace eplc::frontend
