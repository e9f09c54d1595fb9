#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/aggregate/sums.h"
#include "runtime/core/archive.h"
#include "runtime/core/env.h"

// Calls into the user's C++. Strings, vectors and optionals are told by their members, so no header of theirs is
// needed.
namespace eplc::core {
namespace host_detail {

template <class T, class = void>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<T, std::void_t<decltype(&T::has_value)>> = true;

/// Whether a value survives the conversion to `To`: -1 does not as `unsigned`, nor 2^40 as a Cortex-M's `long`.
template <class To, class From>
EPLC_INLINE bool fits(From value) {
  if constexpr (std::is_unsigned_v<To> && std::is_integral_v<From>) {
    return static_cast<std::int64_t>(value) >= 0 && static_cast<From>(static_cast<To>(value)) == value;
  } else if constexpr (std::is_integral_v<To> && sizeof(To) < sizeof(From)) {
    return static_cast<To>(value) == value;
  } else {
    return true;
  }
}

/// Whether an argument can be passed as a `To`. A null cannot; a value that `To` cannot hold also fails.
template <class To, class From>
EPLC_INLINE bool admit(Env& env, Nullable<From> argument) {
  if (!argument.present) return false;
  if (fits<To>(argument.value)) return true;
  env.fail(EPLC_LOSS_BAD_ARGUMENT);
  return false;
}
template <class To, class Element>
bool admit(Env& env, Nullable<View<Nullable<Element>>> list) {
  if (!list.present) return false;
  for (const Nullable<Element>& element : list.value) {
    if (!admit<typename To::value_type>(env, element)) return false;
  }
  return true;
}

template <class To, class From>
EPLC_INLINE To to_host(Env& /*env*/, From value) {
  return static_cast<To>(value);
}
template <class To>
To to_host(Env& env, Text value) {
  if constexpr (std::is_pointer_v<To>) {
    char* copy = env.temporary<char>(std::size_t{value.size} + 1);
    if (copy == nullptr) return "";
    for (std::uint32_t i = 0; i < value.size; ++i) copy[i] = value[i];
    copy[value.size] = '\0';
    return copy;
  } else {
    return To(value.size > 0 ? value.data : "", value.size);
  }
}
template <class To, class Element>
To to_host(Env& env, View<Nullable<Element>> list) {
  To vector;
  vector.reserve(list.size);
  for (const Nullable<Element>& element : list) vector.push_back(to_host<typename To::value_type>(env, element.value));
  return vector;
}

template <class Element, class From>
Nullable<View<Element>> copy_to_scratch(Env& env, const From& elements, std::size_t size);

template <class Result, class From>
EPLC_INLINE Result from_host(Env& env, const From& value) {
  using Value = decltype(Result::value);
  if constexpr (kIsOptional<From>) {
    return value.has_value() ? from_host<Result>(env, *value) : Result{};
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return static_cast<Value>(value);
  } else if constexpr (std::is_pointer_v<From>) {
    return value != nullptr ? copy_to_scratch<char>(env, value, __builtin_strlen(value)) : Result{};
  } else {
    return copy_to_scratch<std::decay_t<decltype(*Value::data)>>(env, value, value.size());
  }
}

template <class Element, class From>
Nullable<View<Element>> copy_to_scratch(Env& env, const From& elements, std::size_t size) {
  if (size == 0) return View<Element>{};
  auto* copy = env.temporary<Element>(size);
  if (copy == nullptr) return {};
  for (std::size_t i = 0; i < size; ++i) {
    if constexpr (std::is_same_v<Element, char>) {
      copy[i] = elements[i];
    } else {
      copy[i] = from_host<Element>(env, elements[i]);
    }
  }
  return View<Element>{copy, static_cast<std::uint32_t>(size)};
}

/// A result is converted while the arguments that it may point into are still alive.
template <class Result, class... Parameters, class Function, class... Arguments>
EPLC_INLINE Result call_unguarded(Env& env, Function& function, Arguments... arguments) {
  if constexpr (std::is_void_v<std::invoke_result_t<Function&, Parameters...>>) {
    function(to_host<Parameters>(env, arguments.value)...);
    return true;
  } else {
    return from_host<Result>(env, function(to_host<Parameters>(env, arguments.value)...));
  }
}

template <class Result, class... Parameters, class Function, class... Arguments>
EPLC_INLINE Result call(Env& env, Function function, Arguments... arguments) {
  if (!(admit<Parameters>(env, arguments) && ...)) return {};
#ifdef __cpp_exceptions
  try {
    return call_unguarded<Result, Parameters...>(env, function, arguments...);
  } catch (...) {
    env.fail(EPLC_LOSS_BAD_ARGUMENT);
    return {};
  }
#else
  return call_unguarded<Result, Parameters...>(env, function, arguments...);
#endif
}

template <class Result, class Lambda, class Returned, class... Parameters, class... Arguments>
EPLC_INLINE Result call_lambda(Env& env, Lambda lambda, Returned (Lambda::* /*signature*/)(Parameters...) const,
                               Arguments... arguments) {
  return call<Result, Parameters...>(env, lambda, arguments...);
}

}  // namespace host_detail

/// `call_host<Double>(env, [](double a0) { return ::to_celsius(a0); }, row.fahrenheit)`.
/// A null argument gives null without a call, `void` gives true, and an exception drops the row and is counted.
/// No function is called for a row that has already failed, since it may have effects.
template <class Result, class Lambda, class... Arguments>
EPLC_INLINE Result call_host(Env& env, Lambda lambda, Arguments... arguments) {
  if (EPLC_UNLIKELY(env.failed)) return {};
  return host_detail::call_lambda<Result>(env, lambda, &Lambda::operator(), arguments...);
}

/// Saves or loads `before` and then the bytes of an object, so only a processor that lays it out alike can restore it.
template <class Class, class... Before>
void archive_bytes(Archive& archive, Class& object, Before&... before) {
  if (!archive.require(archive.count(sizeof object) == sizeof object, EPLC_CORRUPT)) return;
  archive(before..., reinterpret_cast<unsigned char(&)[sizeof(Class)]>(object));
}

/// An accumulator over a class with `enter(Parameters...)`, `leave(Parameters...)` and `value()`.
/// It skips rows with a null argument. With no rows it is null, and the object is as new.
template <class Class, class Result, class... Parameters>
class HostAggregate {
 public:
  static_assert(std::is_trivially_copyable_v<Class>);

  template <class... Arguments>
  EPLC_INLINE void apply(Env& env, Change change, Arguments... arguments) {
    const auto step = [&](Parameters... values) {
      if (change == Change::insert) {
        object_.enter(values...);
      } else if (rows_.value() > 0) {
        object_.leave(values...);
      }
      if (rows_.step(change) && rows_.value() == 0) new (&object_) Class();
    };
    host_detail::call<Boolean, Parameters...>(env, step, arguments...);
  }

  Result result(Env& env) const {
    if (rows_.value() == 0) return {};
    return host_detail::call<Result>(env, [this]() -> decltype(auto) { return object_.value(); });
  }

  void clear(Env& /*env*/) {}

  void archive(Archive& archive) { archive_bytes(archive, object_, rows_); }

 private:
  Count rows_;
  mutable Class object_ = Class();
};

}  // namespace eplc::core
