#pragma once

#include <cstdint>
#include <iterator>
#include <type_traits>

#include "runtime/core/host_call.h"
#include "runtime/core/services.h"
#include "runtime/host/op/ports.h"

// Between the columns of a row and the payloads of a `.op` operator.
namespace eplc::op {

using core::Env;
using core::Nullable;
using core::host_detail::kIsOptional;

template <class T>
inline constexpr bool kIsList = false;
template <class T>
inline constexpr bool kIsList<core::List<Nullable<T>>> = true;

template <class T, class = void>
inline constexpr bool kIsSequence = false;
template <class T>
inline constexpr bool kIsSequence<T, std::void_t<decltype(std::size(std::declval<const T&>()))>> = true;

template <class T, class = void>
inline constexpr bool kGrows = false;
template <class T>
inline constexpr bool kGrows<T, std::void_t<decltype(std::declval<T&>().reserve(0))>> = true;

template <class T>
Nullable<T> at(core::List<Nullable<T>> list, std::uint32_t index) {
  return list.present && index < list.value.size ? list.value[index] : Nullable<T>();
}

template <class T, class Value, class... Fill>
T make(Env& env, Nullable<Value> value, Fill... fill);

/// Sets a member from a column, unless that is null. For a struct the column says whether it is there, and
/// `fill(object)`, or in an array `fill(object, index)`, loads its members. What an array has no room for fails the
/// row.
template <class T, class Value, class... Fill>
void load(Env& env, T& target, Nullable<Value> value, Fill... fill) {
  if (!value.present) return;
  if constexpr (kIsOptional<T>) {
    load(env, target.emplace(), value, fill...);
  } else if constexpr (kIsList<Nullable<Value>> && !kGrows<T>) {
    if (value.value.size > std::size(target)) return env.fail(EPLC_LOSS_BAD_ARGUMENT);
    for (std::uint32_t i = 0; i < value.value.size; ++i)
      load(env, target[i], value.value[i], [&](auto& object) { fill(object, i); }...);
  } else if constexpr (std::is_array_v<T>) {
    if (value.value.size >= std::size(target)) return env.fail(EPLC_LOSS_BAD_ARGUMENT);
    for (std::uint32_t i = 0; i <= value.value.size; ++i) target[i] = i < value.value.size ? value.value[i] : '\0';
  } else if constexpr (sizeof...(Fill) > 0 && !kIsList<Nullable<Value>>) {
    (fill(target), ...);
  } else {
    target = make<T>(env, value, fill...);
  }
}

/// The same for a new object.
template <class T, class Value, class... Fill>
T make(Env& env, Nullable<Value> value, Fill... fill) {
  if constexpr (kIsList<Nullable<Value>> && kGrows<T>) {
    T items;
    items.reserve(value.value.size);
    for (std::uint32_t i = 0; i < value.value.size; ++i)
      items.push_back(make<typename T::value_type>(env, value.value[i], [&](auto& object) { fill(object, i); }...));
    return items;
  } else if constexpr (kIsOptional<T> || kIsList<Nullable<Value>> || sizeof...(Fill) > 0) {
    T object{};
    load(env, object, value, fill...);
    return object;
  } else if constexpr (std::is_same_v<Value, core::Text> && !std::is_pointer_v<T>) {
    return from_bytes<T>(value.present && value.value.size > 0 ? value.value.data : "",
                         value.present ? value.value.size : 0);
  } else {
    return core::host_detail::admit<T>(env, value) ? core::host_detail::to_host<T>(env, value.value) : T();
  }
}

template <class Result, class From>
Result leaf(Env& env, const From& from) {
  if constexpr (std::is_same_v<Result, core::String> && std::is_array_v<From>) {
    std::size_t size = 0;
    while (size < std::size(from) && from[size] != '\0') ++size;
    return core::host_detail::copy_to_scratch<char>(env, from, size);
  } else if constexpr (std::is_same_v<Result, core::String> && std::is_class_v<From>) {
    const auto [data, size] = bytes_of(from);
    char* copy = size > 0 ? env.temporary<char>(size) : nullptr;
    if (copy != nullptr) __builtin_memcpy(copy, data, size);
    return core::Text{copy, copy != nullptr ? static_cast<std::uint32_t>(size) : 0};
  } else if constexpr (std::is_class_v<From>) {
    return true;
  } else {
    return core::host_detail::from_host<Result>(env, from);
  }
}

template <class Result, class From, class... Steps>
Result pick(Env& env, const From& from, Steps... steps);

template <class Result, class From, class Step, class... Rest>
Result step_into(Env& env, const From& from, Step step, Rest... rest) {
  return step(from, [&](const auto& member) { return pick<Result>(env, member, rest...); });
}

/// One column of an item. Each step `(part, next)` goes into a member; optionals and an array on the way are gone
/// through. Of a struct, the column says that it is there.
template <class Result, class From, class... Steps>
Result pick(Env& env, const From& from, Steps... steps) {
  if constexpr (kIsOptional<From>) {
    return from.has_value() ? pick<Result>(env, *from, steps...) : Result();
  } else if constexpr (kIsList<Result> && kIsSequence<From>) {
    using Element = std::decay_t<decltype(*Result().value.data)>;
    const auto size = static_cast<std::uint32_t>(std::size(from));
    auto* elements = size > 0 ? env.temporary<Element>(size) : nullptr;
    for (std::uint32_t i = 0; elements != nullptr && i < size; ++i) elements[i] = pick<Element>(env, from[i], steps...);
    return core::View<Element>{elements, elements != nullptr ? size : 0};
  } else if constexpr (sizeof...(Steps) > 0) {
    return step_into<Result>(env, from, steps...);
  } else {
    return leaf<Result>(env, from);
  }
}

/// An exception ends the call and is counted. What was pushed before it has gone on.
template <class Body>
EPLC_INLINE void call(Env& env, const char* name, Body body) {
  if (env.services != nullptr && env.services->on_operator != nullptr) env.services->on_operator(name);
#ifdef __cpp_exceptions
  try {
    body();
  } catch (...) {
    env.fail(EPLC_LOSS_BAD_ARGUMENT);
  }
#else
  body();
#endif
  env.failed = false;
}

/// An operator with `%state`.
template <class Operator>
struct State {
  Operator object = Operator();

  void clear(Env& /*env*/) {}
  void archive(core::Archive& archive) { core::archive_bytes(archive, object); }
};

}  // namespace eplc::op
