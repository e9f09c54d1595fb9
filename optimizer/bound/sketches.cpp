#include "optimizer/bound/sketches.h"

#include <algorithm>
#include <cmath>

namespace eplc::optimizer::bounds {
namespace {

Footprint registers(double count) { return array(count, {1}) + 32; }

Footprint distinct_footprint(const ir::Sketch& sketch, bool rows_leave, double room) {
  const double count = std::exp2(sketch.bits);
  if (!rows_leave) return array(sketch.listed, {4}) + registers(count);
  const bool many = room > sketch.listed;
  return map(room, {8}, {4}) + map(many ? room : 1, {8}, {4}) + registers(many ? count : 1);
}

Footprint quantile_footprint(const ir::Sketch& sketch, bool rows_leave, double room) {
  const double buckets = rows_leave ? room : std::min(room, sketch.width + 1.0);
  return array(buckets, {4}) + array(buckets, {8}) + 32;
}

Footprint frequency_footprint(const ir::Sketch& sketch, const Footprint& value) {
  const Footprint counts = (array(sketch.listed, {8}) * 2) + array(1.0 * sketch.width * sketch.depth, {8}) + 8;
  return sketch.top == 0 ? counts : counts + array(sketch.top, value) + array(sketch.top, {8});
}

}  // namespace

Footprint sketch_footprint(const ir::AggregateCall& call, bool removes, double room, const Footprint& value) {
  const bool rows_leave = removes && !call.ever;
  if (call.function == ir::AggregateFunction::approx_distinct) return distinct_footprint(call.sketch, rows_leave, room);
  if (call.function == ir::AggregateFunction::approx_quantile) return quantile_footprint(call.sketch, rows_leave, room);
  return frequency_footprint(call.sketch, value);
}

}  // namespace eplc::optimizer::bounds
