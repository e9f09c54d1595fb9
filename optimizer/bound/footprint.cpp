#include "optimizer/bound/footprint.h"

#include <algorithm>
#include <array>

namespace eplc::optimizer::bounds {
namespace {

double round_up(double bytes, double alignment) { return std::ceil(bytes / alignment) * alignment; }

/// A `Nullable` is its value and a flag, padded to the value's alignment.
struct Layout {
  double bytes;
  double alignment;
};

Layout layout_of(ir::Type type) {
  constexpr std::array<double, 7> kWidths{1, 1, 2, 4, 8, 4, 8};
  if (is_view(type)) return {12, 4};
  const double width = kWidths.at(ir::index(type.scalar));
  return {2 * width, width};
}

/// The same blocks serve when the program is tried on a 64-bit machine, where a string's handle is twice as large.
Limit list_bytes(const TypedExtent& list) {
  const ir::Type element = element_of(list.type);
  return list.extent.items * layout_of(element).bytes * (is_view(element) ? 2 : 1);
}

/// Whatever follows may need 8-byte alignment.
Footprint padded(Footprint footprint) {
  footprint.bytes = round_up(footprint.bytes, 8);
  return footprint;
}

Footprint at_least_a_byte(const Footprint& item) { return item + (item.bytes == 0 ? 1 : 0); }

}  // namespace

Limit text_bytes(const TypedExtent& value) {
  const Limit string = is_view(element_of(value.type)) ? value.extent.length + 7 : 0;
  return value.type.list ? list_bytes(value) + (value.extent.items * string) + 7 : string;
}

Footprint row(const std::vector<TypedExtent>& values) {
  double alignment = 1;
  for (const TypedExtent& value : values) alignment = std::max(alignment, layout_of(value.type).alignment);
  Footprint all;
  for (const TypedExtent& value : values) {
    all = all + round_up(layout_of(value.type).bytes, alignment);
    if (value.type.list) all = all + Footprint{0, 1, list_bytes(value)};
    if (is_view(element_of(value.type)))
      all = all + Footprint{0, value.type.list ? value.extent.items : 1, value.extent.length};
  }
  return all;
}

Footprint array(double n, const Footprint& item) { return padded(at_least_a_byte(item) * n) + 8; }

Footprint pool(double n, const Footprint& item) { return ((padded(at_least_a_byte(item)) + 8) * n) + 24; }

Footprint index(double n) { return padded({(12 * n) + (4 * std::exp2(std::ceil(std::log2(std::max(n, 1.0))))) + 12}); }

Footprint map(double n, const Footprint& key, const Footprint& value) {
  return pool(n, padded(key) + value) + index(n);
}

Footprint keyed(double n, const Footprint& key, const Footprint& value) {
  return key.bytes == 0 ? padded(value) : map(n, key, value);
}

Footprint tree(double n, const Footprint& item) { return pool(n, padded(item) + 16) + 8; }

Footprint timers(double n) { return padded({(28 * n) + 12}); }

}  // namespace eplc::optimizer::bounds
