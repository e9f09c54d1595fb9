#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/host.h"
#include "ir/type.h"

namespace eplc::ir {

/// The built-in scalar functions. Nothing converts by itself: the binder casts operands to one type.
/// A null operand gives null unless a comment says otherwise.
enum class Function : std::uint8_t {
  // clang-format off
  // (T, T) -> T for int, long, float and double. Integers wrap; `divide` is for double; an integer `% 0` fails.
  add, subtract, multiply, divide, remainder, negate,
  // An integer `%` whose divisor the optimizer knows not to be 0.
  remainder_nonzero,
  // For integers and booleans.
  bit_and, bit_or, bit_xor,
  // (T, T) -> boolean. NaN equals NaN, and 0.0 does not equal -0.0. `same` is `is`: never null.
  equal, not_equal, less, less_equal, greater, greater_equal, same,
  // Three-valued. `logical_and` and `logical_or` take two or more operands, and stop at one that decides.
  logical_and, logical_or, logical_not,
  // Never null. `is_true` turns null into false.
  is_null, is_true,
  // (condition, then, [condition, then]..., otherwise), and the first operand that is not null. Both are lazy.
  choose, coalesce,
  // EPL's row `min` and `max` of two values.
  least, greatest,
  // To the type of the expression, between numbers, booleans and strings. Text that is no number fails.
  cast,
  // A dynamic value as the type of the expression, and the reverse.
  from_dynamic, to_dynamic,
  // (dynamic, string) and (dynamic, int): a member or an element. (dynamic) -> string: the name of its type.
  dynamic_member, dynamic_element, dynamic_type,
  // `java.lang.Math`, on double unless Java has more overloads. `round` gives long from double, int from float.
  // `floor_div` and `floor_mod` by 0 are null.
  abs, signum, math_min, math_max, floor_div, floor_mod, round, floor, ceil, rint,
  sqrt, cbrt, pow, hypot, exp, expm1, log, log10, log1p,
  sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, to_radians, to_degrees, is_nan, is_infinite,
  // double -> double: what rounding takes from its square.
  square_error,
  // `java.lang.String`. `concat` takes two operands; `like` takes (text, pattern, escape character as a string);
  // `substring` (text, begin, end) is null out of range; `index_of` takes (text, part, from), and `last_index_of` may.
  concat, like, regexp, length, upper, lower, trim, substring, replace, replace_all, split,
  starts_with, ends_with, contains, index_of, last_index_of, equals_ignore_case, compare_to,
  // On milliseconds since 1970, in UTC. The int operand is a `DateField`.
  // get (time, field) -> int; set and add (time, field, long); floor and ceiling (time, field).
  date_get, date_set, date_add, date_floor, date_ceiling, date_round, date_max, date_min,
  // (time, pattern) -> string and (text, pattern) -> long, with the letters of Java's SimpleDateFormat.
  // `date_parse` also takes the pattern `iso`.
  date_format, date_parse,
  // (time, the six masks of a `Crontab` as longs) -> the first later time that it allows, or the greatest long.
  cron_next,
  // (elements...) -> list; (list) -> int; (list, int) -> element, null out of range;
  // (list, element) -> list, where a null list counts as empty; (list) -> the int positions in stable rising order.
  list_make, list_size, list_at, list_append, list_order,
  // clang-format on
};

/// Numbered as `java.util.Calendar` numbers them: months from 0, weekdays from Sunday as 1.
enum class DateField : std::uint8_t {
  era = 0,
  year = 1,
  month = 2,
  week = 3,
  day = 5,
  day_of_year = 6,
  day_of_week = 7,
  hour = 11,
  minute = 12,
  second = 13,
  millisecond = 14,
};

/// How generated code calls a function on given types, and what the call may do.
struct FunctionInfo {
  /// Its name in `eplc::core`. Every function evaluates all its operands: `logical_and`, `logical_or` and `coalesce`
  /// take two and `choose` three, so the caller nests them, and is lazy itself where that can be seen.
  std::string_view name;
  /// Its C++ operator, if the runtime overloads one: prefix for one operand. Then there is no function `name`.
  std::string_view infix;
  /// The header that defines it, from the root.
  std::string_view header;
  /// `Env&` is its first argument.
  bool takes_env = false;
  /// The result type is an explicit template argument: `cast<Int>(x)`, `list_make<List<Int>>(env, a, b)`.
  bool typed = false;
  /// Some operands have no answer, so it calls `Env::fail`.
  bool can_fail = false;
  /// It calls `Env::temporary`, which fails when there is no room.
  bool uses_scratch = false;
  /// It comes from libm, and may differ in its last bits between platforms.
  bool transcendental = false;
  Needs needs;
};

FunctionInfo info(Function function, std::span<const Type> arguments, Type result);

/// As the enumerator is spelled.
std::string_view to_string(Function function);

/// Whether the runtime has `function` on these types.
bool accepts(Function function, std::span<const Type> arguments, Type result);

}  // namespace eplc::ir
