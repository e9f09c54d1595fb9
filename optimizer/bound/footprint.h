#pragma once

#include <vector>

#include "ir/graph.h"
#include "optimizer/bound/values.h"

// The sizes of the runtime's values and containers on a 32-bit processor, rounded up.
namespace eplc::optimizer::bounds {

struct Footprint {
  double bytes = 0;
  /// The strings and lists that it keeps, each in a block of the pool, and the bytes of the largest.
  Limit blocks = 0;
  Limit block_bytes = 0;

  friend Footprint operator+(const Footprint& a, const Footprint& b) {
    return {a.bytes + b.bytes, a.blocks + b.blocks, most(a.block_bytes, b.block_bytes)};
  }
  friend Footprint operator+(const Footprint& a, double more) { return a + Footprint{more}; }
  friend Footprint operator*(const Footprint& a, double n) { return {a.bytes * n, a.blocks * n, a.block_bytes}; }
};

struct TypedExtent {
  ir::Type type;
  Extent extent;
};

/// The bytes that a string or a list points to, with those of its strings.
Limit text_bytes(const TypedExtent& value);

/// A struct of these values, in any order.
Footprint row(const std::vector<TypedExtent>& values);

/// A `Vec` or a `Ring`.
Footprint array(double n, const Footprint& item);
Footprint pool(double n, const Footprint& item);
Footprint index(double n);
Footprint map(double n, const Footprint& key, const Footprint& value);
/// A `map`, or without any key the one value.
Footprint keyed(double n, const Footprint& key, const Footprint& value);
Footprint tree(double n, const Footprint& item);
Footprint timers(double n);

}  // namespace eplc::optimizer::bounds
