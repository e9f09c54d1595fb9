#include "ir/function.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "ir/ids.h"

namespace eplc::ir {
namespace {

constexpr std::string_view kArithmetic = "runtime/core/scalar/arithmetic.h";
constexpr std::string_view kCast = "runtime/core/scalar/cast.h";
constexpr std::string_view kConvert = "runtime/core/scalar/convert.h";
constexpr std::string_view kDate = "runtime/core/scalar/date.h";
constexpr std::string_view kDateText = "runtime/core/scalar/date_text.h";
constexpr std::string_view kJson = "runtime/core/scalar/dynamic.h";
constexpr std::string_view kLetterCase = "runtime/core/scalar/letter_case.h";
constexpr std::string_view kList = "runtime/core/scalar/list.h";
constexpr std::string_view kLogic = "runtime/core/scalar/logic.h";
constexpr std::string_view kMath = "runtime/core/scalar/math.h";
constexpr std::string_view kPartial = "runtime/core/aggregate/partial.h";
constexpr std::string_view kRegexp = "runtime/core/scalar/regexp.h";
constexpr std::string_view kText = "runtime/core/scalar/text.h";

enum Trait : std::uint8_t { kTyped = 1, kFails = 2, kScratch = 4, kLibm = 8, kSearches = 16 };

struct Entry {
  Function function;
  std::string_view name;
  std::string_view infix;
  /// Overloads, as `operands:result`. Small letters are the types of `fixed_type`, capitals stand for one type of
  /// `in_class`, `L` is a list of that type, and `*` is any type.
  std::string_view signatures;
  std::string_view header;
  unsigned traits = 0;
};

constexpr Entry kEntries[] = {
    {Function::add, "add", "+", "NN:N", kArithmetic},
    {Function::subtract, "subtract", "-", "NN:N", kArithmetic},
    {Function::multiply, "multiply", "*", "NN:N", kArithmetic},
    {Function::divide, "divide", "/", "dd:d", kArithmetic},
    {Function::remainder, "remainder", "%", "NN:N", kArithmetic},
    {Function::negate, "negate", "-", "N:N", kArithmetic},
    {Function::remainder_nonzero, "remainder_nonzero", "%", "II:I", kArithmetic},
    {Function::bit_and, "bit_and", "&", "BB:B", kArithmetic},
    {Function::bit_or, "bit_or", "|", "BB:B", kArithmetic},
    {Function::bit_xor, "bit_xor", "^", "BB:B", kArithmetic},
    {Function::equal, "equal", "==", "TT:b", kLogic},
    {Function::not_equal, "not_equal", "!=", "TT:b", kLogic},
    {Function::less, "less", "<", "CC:b", kLogic},
    {Function::less_equal, "less_equal", "<=", "CC:b", kLogic},
    {Function::greater, "greater", ">", "CC:b", kLogic},
    {Function::greater_equal, "greater_equal", ">=", "CC:b", kLogic},
    {Function::same, "same", "", "TT:b", kLogic},
    {Function::logical_and, "logical_and", "&&", "bb:b", kLogic},
    {Function::logical_or, "logical_or", "||", "bb:b", kLogic},
    {Function::logical_not, "logical_not", "!", "b:b", kLogic},
    {Function::is_null, "is_null", "", "T:b", kLogic},
    {Function::is_true, "is_true", "", "b:b", kLogic},
    {Function::choose, "choose", "", "bTT:T", kLogic},
    {Function::coalesce, "coalesce", "", "TT:T", kLogic},
    {Function::least, "least", "", "CC:C", kLogic},
    {Function::greatest, "greatest", "", "CC:C", kLogic},
    {Function::cast, "cast", "", "*:T", kCast, kTyped},
    {Function::from_dynamic, "from_dynamic", "", "y:T", kJson, kTyped | kScratch},
    {Function::to_dynamic, "to_dynamic", "", "T:y", kJson, kScratch},
    {Function::dynamic_member, "dynamic_member", "", "ys:y", kJson},
    {Function::dynamic_element, "dynamic_element", "", "yi:y", kJson},
    {Function::dynamic_type, "dynamic_type", "", "y:s", kJson},
    {Function::abs, "abs", "", "N:N", kMath},
    {Function::signum, "signum", "", "F:F", kMath},
    {Function::math_min, "math_min", "", "NN:N", kMath},
    {Function::math_max, "math_max", "", "NN:N", kMath},
    {Function::floor_div, "floor_div", "", "II:I", kArithmetic},
    {Function::floor_mod, "floor_mod", "", "II:I", kArithmetic},
    {Function::round, "round", "", "d:l f:i", kMath},
    {Function::floor, "floor", "", "d:d", kMath},
    {Function::ceil, "ceil", "", "d:d", kMath},
    {Function::rint, "rint", "", "d:d", kMath},
    {Function::sqrt, "sqrt", "", "d:d", kMath},
    {Function::cbrt, "cbrt", "", "d:d", kMath, kLibm},
    {Function::pow, "pow", "", "dd:d", kMath, kLibm},
    {Function::hypot, "hypot", "", "dd:d", kMath, kLibm},
    {Function::exp, "exp", "", "d:d", kMath, kLibm},
    {Function::expm1, "expm1", "", "d:d", kMath, kLibm},
    {Function::log, "log", "", "d:d", kMath, kLibm},
    {Function::log10, "log10", "", "d:d", kMath, kLibm},
    {Function::log1p, "log1p", "", "d:d", kMath, kLibm},
    {Function::sin, "sin", "", "d:d", kMath, kLibm},
    {Function::cos, "cos", "", "d:d", kMath, kLibm},
    {Function::tan, "tan", "", "d:d", kMath, kLibm},
    {Function::asin, "asin", "", "d:d", kMath, kLibm},
    {Function::acos, "acos", "", "d:d", kMath, kLibm},
    {Function::atan, "atan", "", "d:d", kMath, kLibm},
    {Function::atan2, "atan2", "", "dd:d", kMath, kLibm},
    {Function::sinh, "sinh", "", "d:d", kMath, kLibm},
    {Function::cosh, "cosh", "", "d:d", kMath, kLibm},
    {Function::tanh, "tanh", "", "d:d", kMath, kLibm},
    {Function::to_radians, "to_radians", "", "d:d", kMath},
    {Function::to_degrees, "to_degrees", "", "d:d", kMath},
    {Function::is_nan, "is_nan", "", "F:b", kMath},
    {Function::is_infinite, "is_infinite", "", "F:b", kMath},
    {Function::square_error, "square_error", "", "d:d", kPartial},
    {Function::concat, "concat", "", "ss:s", kText, kScratch},
    {Function::like, "like", "", "sss:b", kText},
    {Function::regexp, "regexp", "", "ss:b", kRegexp, kFails | kSearches},
    {Function::length, "length", "", "s:i", kText},
    {Function::upper, "upper", "", "s:s", kLetterCase, kScratch},
    {Function::lower, "lower", "", "s:s", kLetterCase, kScratch},
    {Function::trim, "trim", "", "s:s", kText},
    {Function::substring, "substring", "", "sii:s", kText},
    {Function::replace, "replace", "", "sss:s", kText, kScratch},
    {Function::replace_all, "replace_all", "", "sss:s", kRegexp, kFails | kScratch | kSearches},
    {Function::split, "split", "", "ss:w", kRegexp, kFails | kScratch | kSearches},
    {Function::starts_with, "starts_with", "", "ss:b", kText},
    {Function::ends_with, "ends_with", "", "ss:b", kText},
    {Function::contains, "contains", "", "ss:b", kText},
    {Function::index_of, "index_of", "", "ssi:i", kText},
    {Function::last_index_of, "last_index_of", "", "ss:i ssi:i", kText},
    {Function::equals_ignore_case, "equals_ignore_case", "", "ss:b", kLetterCase},
    {Function::compare_to, "compare_to", "", "ss:i", kText},
    {Function::date_get, "date_get", "", "li:i", kDate},
    {Function::date_set, "date_set", "", "lil:l", kDate},
    {Function::date_add, "date_add", "", "lil:l", kDate},
    {Function::date_floor, "date_floor", "", "li:l", kDate},
    {Function::date_ceiling, "date_ceiling", "", "li:l", kDate},
    {Function::date_round, "date_round", "", "li:l", kDate},
    {Function::date_max, "date_max", "", "li:l", kDate},
    {Function::date_min, "date_min", "", "li:l", kDate},
    {Function::date_format, "date_format", "", "ls:s", kDateText, kFails | kScratch},
    {Function::date_parse, "date_parse", "", "ss:l", kDateText, kFails},
    {Function::cron_next, "cron_next", "", "lllllll:l", kDate},
    {Function::list_make, "list_make", "", ":L T:L", kList, kTyped | kScratch},
    {Function::list_size, "list_size", "", "L:i", kList},
    {Function::list_at, "list_at", "", "Li:T", kList},
    {Function::list_append, "list_append", "", "LT:L", kList, kScratch},
    {Function::list_order, "list_order", "", "L:p", kList, kScratch},
};

constexpr bool entries_are_in_order() {
  for (std::size_t i = 0; i < std::size(kEntries); ++i) {
    if (index(kEntries[i].function) != i) return false;
  }
  return std::size(kEntries) == index(Function::list_order) + 1;
}
static_assert(entries_are_in_order());

std::optional<Type> fixed_type(char letter) {
  constexpr std::string_view kLetters = "bilfdsypw";
  constexpr Type kTypes[] = {kBoolean, kInt,     kLong,         kFloat,          kDouble,
                             kString,  kDynamic, list_of(kInt), list_of(kString)};
  const std::size_t at = kLetters.find(letter);
  return at == std::string_view::npos ? std::nullopt : std::optional(kTypes[at]);
}

bool in_class(char letter, Type type) {
  const bool wide_integer = type == kInt || type == kLong;
  if (letter == 'I') return wide_integer;
  if (letter == 'F') return is_floating(type);
  if (letter == 'N') return wide_integer || is_floating(type);
  if (letter == 'B') return is_integer(type) || type == kBoolean;
  if (letter == 'C') return is_number(type) || type == kString || type == kBoolean;
  return letter == 'T';
}

bool matches(std::string_view signature, std::span<const Type> arguments, Type result) {
  if (signature.size() != arguments.size() + 2) return false;
  std::optional<Type> variable;
  const auto fits = [&](char letter, Type type) {
    if (letter == '*') return true;
    if (const auto fixed = fixed_type(letter)) return type == *fixed;
    if (letter == 'L' ? !type.list : !in_class(letter, type)) return false;
    const Type bound = letter == 'L' ? element_of(type) : type;
    if (!variable) variable = bound;
    return variable == bound;
  };
  return std::equal(arguments.begin(), arguments.end(), signature.begin(),
                    [&](Type type, char letter) { return fits(letter, type); }) &&
         fits(signature.back(), result);
}

/// The operands of a function that takes any number of them, less those that only repeat the ones before.
std::span<const Type> without_repeats(Function function, std::span<const Type> arguments) {
  const bool chains =
      function == Function::logical_and || function == Function::logical_or || function == Function::coalesce;
  if (!chains && function != Function::choose && function != Function::list_make) return arguments;
  const std::size_t stride = function == Function::choose ? 2 : 1;
  const std::size_t least = function == Function::list_make ? 1 : stride + 1;
  while (arguments.size() >= least + stride &&
         std::equal(arguments.begin(), arguments.begin() + stride, arguments.begin() + stride)) {
    arguments = arguments.subspan(stride);
  }
  return arguments;
}

bool can_cast(Type from, Type to) {
  const auto plain = [](Type type) { return !type.list && !type.file && type != kDynamic; };
  return from == to || (plain(from) && plain(to));
}

/// Text and floating values meet through `eplc_services`.
bool converts_floating_text(Function function, Type from, Type to) {
  if (function == Function::from_dynamic) return is_number(element_of(to));
  if (function == Function::to_dynamic) return is_floating(element_of(from));
  return function == Function::cast && (from == kString || to == kString) && (is_floating(from) || is_floating(to));
}

/// The entry, changed where the types matter.
Entry entry_for(Function function, Type first, Type result) {
  Entry entry = kEntries[index(function)];
  if (function == Function::remainder && is_integer(result)) {
    entry.infix = {};
    entry.traits |= kFails;
  } else if (function == Function::cast && (first == kString) != (result == kString)) {
    entry.header = kConvert;
    entry.traits |= first == kString ? kFails : kScratch;
  }
  return entry;
}

}  // namespace

FunctionInfo info(Function function, std::span<const Type> arguments, Type result) {
  const Type first = arguments.empty() ? result : arguments.front();
  const Entry entry = entry_for(function, first, result);
  const auto has = [&](unsigned traits) { return (entry.traits & traits) != 0; };
  return {.name = entry.name,
          .infix = entry.infix,
          .header = entry.header,
          .takes_env = has(kFails | kScratch),
          .typed = has(kTyped),
          .can_fail = has(kFails),
          .uses_scratch = has(kScratch),
          .transcendental = has(kLibm),
          .needs = {.operating_system = converts_floating_text(function, first, result), .regexp = has(kSearches)}};
}

std::string_view to_string(Function function) { return kEntries[index(function)].name; }

bool accepts(Function function, std::span<const Type> arguments, Type result) {
  if (function == Function::cast && (arguments.size() != 1 || !can_cast(arguments.front(), result))) return false;
  std::string_view rest = kEntries[index(function)].signatures;
  while (!rest.empty()) {
    const std::string_view signature = rest.substr(0, rest.find(' '));
    if (matches(signature, without_repeats(function, arguments), result)) return true;
    rest.remove_prefix(std::min(rest.size(), signature.size() + 1));
  }
  return false;
}

}  // namespace eplc::ir
