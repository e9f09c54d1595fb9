#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace eplc::ir {

/// `dynamic` is the type of `x?`: the JSON text of whatever the event held.
enum class Scalar : std::uint8_t { boolean, int8, int16, int32, int64, float32, float64, string, dynamic };

/// A value of any type may be null. There are no struct types: a nested event is a column per field,
/// and an array of events is a list per field.
struct Type {
  Scalar scalar = Scalar::boolean;
  bool list = false;
  /// A string of any bytes, such as an image. Operators only pass it on; input and results name it by a path.
  bool file = false;

  bool operator==(const Type&) const = default;
};

inline constexpr Type kBoolean{Scalar::boolean};
inline constexpr Type kByte{Scalar::int8};
inline constexpr Type kShort{Scalar::int16};
inline constexpr Type kInt{Scalar::int32};
inline constexpr Type kLong{Scalar::int64};
inline constexpr Type kFloat{Scalar::float32};
inline constexpr Type kDouble{Scalar::float64};
inline constexpr Type kString{Scalar::string};
inline constexpr Type kDynamic{Scalar::dynamic};
inline constexpr Type kFile{Scalar::string, false, true};

constexpr Type list_of(Type element) { return {element.scalar, true, element.file}; }
constexpr Type element_of(Type list) { return {list.scalar, false, list.file}; }
constexpr bool is_integer(Type type) { return type == kByte || type == kShort || type == kInt || type == kLong; }
constexpr bool is_floating(Type type) { return type == kFloat || type == kDouble; }
constexpr bool is_number(Type type) { return is_integer(type) || is_floating(type); }
/// Whether a value is a view of bytes, which state has to copy.
constexpr bool is_view(Type type) { return type.list || type.file || type == kString || type == kDynamic; }

/// As a query spells it: `int`, `double[]`.
std::string to_string(Type type);

/// A constant: null, or the widest representation of its type.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

}  // namespace eplc::ir
