#include "optimizer/evaluate.h"

#include <cstdlib>
#include <type_traits>
#include <utility>

#include "runtime/core/scalar/convert.h"
#include "runtime/core/scalar/date_text.h"
#include "runtime/core/scalar/letter_case.h"
#include "runtime/core/scalar/logic.h"
#include "runtime/core/scalar/math.h"

namespace eplc::optimizer {
namespace {

using core::Boolean, core::Byte, core::Short, core::Int, core::Long, core::Float, core::Double, core::String;
using ir::Function;
using Result = std::optional<ir::Value>;

static_assert(static_cast<int>(ir::DateField::millisecond) == static_cast<int>(core::DateField::millisecond));

template <class... T>
struct Types {};
constexpr Types<Int, Long> kIntegers;
constexpr Types<Float, Double> kFloating;
constexpr Types<Int, Long, Float, Double> kNumbers;
constexpr Types<Boolean, Byte, Short, Int, Long> kBits;
constexpr Types<Boolean, Byte, Short, Int, Long, Float, Double, String> kScalars;

constexpr ir::Type type_of(Boolean /*value*/) { return ir::kBoolean; }
constexpr ir::Type type_of(Byte /*value*/) { return ir::kByte; }
constexpr ir::Type type_of(Short /*value*/) { return ir::kShort; }
constexpr ir::Type type_of(Int /*value*/) { return ir::kInt; }
constexpr ir::Type type_of(Long /*value*/) { return ir::kLong; }
constexpr ir::Type type_of(Float /*value*/) { return ir::kFloat; }
constexpr ir::Type type_of(Double /*value*/) { return ir::kDouble; }
constexpr ir::Type type_of(String /*value*/) { return ir::kString; }

/// Calls `f` with a null of that type, if it is one of `T`.
template <class... T, class F>
Result with_type(Types<T...> /*types*/, ir::Type type, F f) {
  Result result;
  ((type == type_of(T{}) ? void(result = f(T{})) : void()), ...);
  return result;
}

/// The alternative of `ir::Value` that holds a number or a boolean.
template <class T>
using Widest =
    std::conditional_t<core::kIsBoolean<T>, bool, std::conditional_t<core::kIsFloating<T>, double, std::int64_t>>;

class Evaluation {
 public:
  Evaluation(const std::vector<Constant>& operands, ir::Type result) : operands_(operands), result_(result) {
    // Longer text is not worth a literal: `replace` of `replace` of ... would grow without limit.
    env_.scratch.use(room_, sizeof room_);
  }

  // NOLINTNEXTLINE(readability-function-size): a table.
  Result apply(Function function) {
    // clang-format off
    switch (function) {
      case Function::add: return on<2>(kNumbers, [](auto a, auto b) { return a + b; });
      case Function::subtract: return on<2>(kNumbers, [](auto a, auto b) { return a - b; });
      case Function::multiply: return on<2>(kNumbers, [](auto a, auto b) { return a * b; });
      case Function::divide: return store(load<Double>(0) / load<Double>(1));
      case Function::remainder: return is_integer(result_) ? on<2>(kIntegers, [&](auto a, auto b) { return core::remainder(env_, a, b); }) : apply(Function::remainder_nonzero);
      case Function::remainder_nonzero: return on<2>(kNumbers, [](auto a, auto b) { return a % b; });
      case Function::negate: return on<1>(kNumbers, [](auto a) { return -a; });
      case Function::bit_and: return on<2>(kBits, [](auto a, auto b) { return a & b; });
      case Function::bit_or: return on<2>(kBits, [](auto a, auto b) { return a | b; });
      case Function::bit_xor: return on<2>(kBits, [](auto a, auto b) { return a ^ b; });
      case Function::equal: return on<2>(kScalars, [](auto a, auto b) { return a == b; });
      case Function::not_equal: return on<2>(kScalars, [](auto a, auto b) { return a != b; });
      case Function::less: return on<2>(kScalars, [](auto a, auto b) { return a < b; });
      case Function::less_equal: return on<2>(kScalars, [](auto a, auto b) { return a <= b; });
      case Function::greater: return on<2>(kScalars, [](auto a, auto b) { return a > b; });
      case Function::greater_equal: return on<2>(kScalars, [](auto a, auto b) { return a >= b; });
      case Function::same: return on<2>(kScalars, [](auto... x) { return core::same(x...); });
      case Function::least: return on<2>(kScalars, [](auto... x) { return core::least(x...); });
      case Function::greatest: return on<2>(kScalars, [](auto... x) { return core::greatest(x...); });
      case Function::logical_and: return reduce([](auto a, auto b) { return a && b; });
      case Function::logical_or: return reduce([](auto a, auto b) { return a || b; });
      case Function::logical_not: return store(!load<Boolean>(0));
      case Function::is_null: return on<1>(kScalars, [](auto... x) { return core::is_null(x...); });
      case Function::cast: return cast();
      case Function::abs: return on<1>(kNumbers, [](auto... x) { return core::abs(x...); });
      case Function::math_min: return on<2>(kNumbers, [](auto... x) { return core::math_min(x...); });
      case Function::math_max: return on<2>(kNumbers, [](auto... x) { return core::math_max(x...); });
      case Function::floor_div: return on<2>(kIntegers, [](auto... x) { return core::floor_div(x...); });
      case Function::floor_mod: return on<2>(kIntegers, [](auto... x) { return core::floor_mod(x...); });
      case Function::signum: return on<1>(kFloating, [](auto... x) { return core::signum(x...); });
      case Function::round: return on<1>(kFloating, [](auto... x) { return core::round(x...); });
      case Function::is_nan: return on<1>(kFloating, [](auto... x) { return core::is_nan(x...); });
      case Function::is_infinite: return on<1>(kFloating, [](auto... x) { return core::is_infinite(x...); });
      case Function::is_true: return call(core::is_true);
      case Function::floor: return call(core::floor);
      case Function::ceil: return call(core::ceil);
      case Function::rint: return call(core::rint);
      case Function::sqrt: return call(core::sqrt);
      case Function::cbrt: return call(core::cbrt);
      case Function::pow: return call(core::pow);
      case Function::hypot: return call(core::hypot);
      case Function::exp: return call(core::exp);
      case Function::expm1: return call(core::expm1);
      case Function::log: return call(core::log);
      case Function::log10: return call(core::log10);
      case Function::log1p: return call(core::log1p);
      case Function::sin: return call(core::sin);
      case Function::cos: return call(core::cos);
      case Function::tan: return call(core::tan);
      case Function::asin: return call(core::asin);
      case Function::acos: return call(core::acos);
      case Function::atan: return call(core::atan);
      case Function::atan2: return call(core::atan2);
      case Function::sinh: return call(core::sinh);
      case Function::cosh: return call(core::cosh);
      case Function::tanh: return call(core::tanh);
      case Function::to_radians: return call(core::to_radians);
      case Function::to_degrees: return call(core::to_degrees);
      case Function::concat: return call(core::concat);
      case Function::like: return call(core::like);
      case Function::length: return call(core::length);
      case Function::upper: return call(core::upper);
      case Function::lower: return call(core::lower);
      case Function::trim: return call(core::trim);
      case Function::substring: return call(core::substring);
      case Function::replace: return call(core::replace);
      case Function::starts_with: return call(core::starts_with);
      case Function::ends_with: return call(core::ends_with);
      case Function::contains: return call(core::contains);
      case Function::index_of: return call(core::index_of);
      case Function::equals_ignore_case: return call(core::equals_ignore_case);
      case Function::compare_to: return call(core::compare_to);
      case Function::date_get: return call(core::date_get);
      case Function::date_set: return call(core::date_set);
      case Function::date_add: return call(core::date_add);
      case Function::date_floor: return call(core::date_floor);
      case Function::date_ceiling: return call(core::date_ceiling);
      case Function::date_round: return call(core::date_round);
      case Function::date_max: return call(core::date_max);
      case Function::date_min: return call(core::date_min);
      case Function::date_format: return call(core::date_format);
      case Function::date_parse: return call(core::date_parse);
      case Function::cron_next: return call(core::cron_next);
      case Function::last_index_of: return operands_.size() == 3 ? call(core::last_index_of) : store(core::last_index_of(load<String>(0), load<String>(1)));
      // `simplify` picks the operand of these, whether or not it is constant.
      case Function::choose: case Function::coalesce:
      case Function::regexp: case Function::replace_all: case Function::split:
      case Function::from_dynamic: case Function::to_dynamic:
      case Function::dynamic_member: case Function::dynamic_element: case Function::dynamic_type:
      case Function::list_make: case Function::list_size: case Function::list_at: case Function::list_append:
      case Function::list_order: case Function::square_error: return std::nullopt;
    }
    // clang-format on
    return std::nullopt;
  }

 private:
  template <class T>
  T load(std::size_t position) const {
    const ir::Value& value = operands_.at(position).value;
    if (std::holds_alternative<std::monostate>(value)) return {};
    if constexpr (std::is_same_v<T, String>) {
      const auto& text = std::get<std::string>(value);
      return core::Text{text.data(), static_cast<std::uint32_t>(text.size())};
    } else {
      return static_cast<decltype(T::value)>(std::get<Widest<decltype(T::value)>>(value));
    }
  }

  template <class T>
  Result store(core::Nullable<T> x) const {
    if (env_.failed) return std::nullopt;
    if (!x.present) return ir::Value{};
    if constexpr (std::is_same_v<T, core::Text>) {
      return std::string(x.value.begin(), x.value.end());
    } else {
      return static_cast<Widest<T>>(x.value);
    }
  }

  /// Calls `f` with `Count` operands of the first one's type.
  template <std::size_t Count, class Class, class F>
  Result on(Class types, F f) {
    return with_type(types, operands_.front().type, [&]<class T>(T /*null*/) {
      if constexpr (Count == 1) {
        return store(f(load<T>(0)));
      } else {
        return store(f(load<T>(0), load<T>(1)));
      }
    });
  }

  template <class F>
  Result reduce(F f) {
    auto all = load<Boolean>(0);
    for (std::size_t i = 1; i < operands_.size(); ++i) all = f(all, load<Boolean>(i));
    return store(all);
  }

  template <class... Parameters, class F>
  Result with_operands(F f) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return store(f(load<Parameters>(I)...));
    }(std::index_sequence_for<Parameters...>{});
  }
  template <class R, class... T>
  Result call(R (*f)(core::Nullable<T>...)) {
    return with_operands<core::Nullable<T>...>(f);
  }
  template <class R, class... Parameters>
  Result call(R (*f)(core::Env&, Parameters...)) {
    return with_operands<Parameters...>([&](Parameters... x) { return f(env_, x...); });
  }

  Result cast() {
    return with_type(kScalars, operands_.front().type, [&]<class From>(From /*null*/) {
      return with_type(kScalars, result_, [&]<class To>(To /*null*/) {
        if constexpr (std::is_same_v<From, String> == std::is_same_v<To, String>) {
          return store(core::cast<To>(load<From>(0)));
        } else {
          return store(core::cast<To>(env_, load<From>(0)));
        }
      });
    });
  }

  const std::vector<Constant>& operands_;
  ir::Type result_;
  core::Env env_;
  alignas(8) char room_[4096];
};

}  // namespace

std::optional<ir::Value> evaluate(ir::Function function, const std::vector<Constant>& operands, ir::Type result) {
  return Evaluation(operands, result).apply(function);
}

}  // namespace eplc::optimizer
