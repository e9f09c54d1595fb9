#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// What the body of a `.op` file sees. Generated code includes this header and links nothing.
namespace eplc {

/// The bytes of a file. As a member of a payload, it is a `file` in queries.
struct File : std::string {
  using std::string::string;
  File() = default;
  File(std::string bytes) : std::string(std::move(bytes)) {}
};

namespace op {

/// A `%in` without a window.
template <class T>
struct Next {
  T& item;

  T& getNext() const { return item; }
  __attribute__((unavailable("this %in has the window 'null'; call getNext(), or give it a window"))) std::vector<T>&
  getWindow() const;
};

/// A `%in` with one.
template <class T>
struct Window {
  std::vector<T>& items;

  /// Oldest first, and never empty.
  std::vector<T>& getWindow() const { return items; }
  __attribute__((unavailable("this %in has a window; call getWindow(), or make its window 'null'"))) T& getNext() const;
};

/// A `%out`. An item has gone through the operators after this one when `pushItem` returns.
template <class T>
class Out {
 public:
  template <class Push, class = std::enable_if_t<!std::is_same_v<Push, Out>>>
  Out(const Push& push)
      : closure_(&push),
        push_([](const void* closure, const T& item) { (*static_cast<const Push*>(closure))(item); }) {}

  void pushItem(const T& item) const { push_(closure_, item); }

 private:
  const void* closure_;
  void (*push_)(const void*, const T&);
};

template <class T, class = void>
inline constexpr bool kIsBytes = false;
template <class T>
inline constexpr bool kIsBytes<T, std::void_t<decltype(std::declval<const T&>().size())>> =
    sizeof(*std::declval<const T&>().data()) == 1;

template <class T, class = void>
inline constexpr bool kHasBytes = false;
template <class T>
inline constexpr bool kHasBytes<T, std::enable_if_t<std::is_member_object_pointer_v<decltype(&T::bytes)>>> = true;

template <class T, class = void>
inline constexpr bool kHasData = false;
template <class T>
inline constexpr bool kHasData<T, std::enable_if_t<std::is_member_object_pointer_v<decltype(&T::data)>>> = true;

/// Where an object of a `File` payload keeps the bytes: in itself, in `bytes` or `data`, or in its only member.
template <class T>
auto& holder_of(T& object) {
  using Plain = std::remove_const_t<T>;
  if constexpr (kIsBytes<Plain>) {
    return object;
  } else if constexpr (kHasBytes<Plain>) {
    return object.bytes;
  } else if constexpr (kHasData<Plain>) {
    return object.data;
  } else {
    static_assert(std::is_aggregate_v<Plain>,
                  "a File payload is a string or a vector of bytes, a struct with one as its only member or as 'bytes' "
                  "or 'data', or a class with data(), size() and a constructor from those");
    auto& [only] = object;
    return only;
  }
}

template <class T>
std::pair<const char*, std::size_t> bytes_of(const T& object) {
  const auto& holder = holder_of(object);
  static_assert(kIsBytes<std::decay_t<decltype(holder)>>, "a File payload keeps its bytes in a string or a vector");
  return {reinterpret_cast<const char*>(holder.data()), holder.size()};
}

template <class T>
T from_bytes(const char* data, std::size_t size) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(data);
  if constexpr (std::is_constructible_v<T, const char*, std::size_t>) {
    return T(data, size);
  } else if constexpr (std::is_constructible_v<T, const std::uint8_t*, std::size_t>) {
    return T(bytes, size);
  } else if constexpr (kIsBytes<T> && std::is_constructible_v<T, const std::byte*, const std::byte*>) {
    const auto* first = reinterpret_cast<const typename T::value_type*>(data);
    return T(first, first + size);
  } else if constexpr (std::is_constructible_v<T, std::string>) {
    return T(std::string(data, size));
  } else if constexpr (std::is_constructible_v<T, std::vector<std::uint8_t>>) {
    return T(std::vector<std::uint8_t>(bytes, bytes + size));
  } else {
    static_assert(!kIsBytes<T>, "this File payload needs a constructor from a pointer to bytes and their number");
    T object{};
    auto& holder = holder_of(object);
    if constexpr (!kIsBytes<T>) holder = from_bytes<std::decay_t<decltype(holder)>>(data, size);
    return object;
  }
}

}  // namespace op
}  // namespace eplc
