#include "frontend/binder/sketches.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace eplc::frontend {
namespace {

double bind_known_number(Binder& b, const ast::Expr& e, std::string_view role) {
  const auto number = b.constant_number(as_number(b, bind(b, {}, e), e.where, role));
  if (!number) refuse(e.where, fmt::format("{} must be a constant", role), "write a number, such as 0.05");
  return *number;
}

/// The error in argument `at`, if the call has one.
double error_of(const Invocation& call, std::size_t at, double otherwise, double least) {
  return at < call.arguments.size() ? bind_fraction(call.b, call.arguments[at], least, "the error") : otherwise;
}

std::uint32_t bits_for(double size, std::uint32_t least) {
  return std::max(static_cast<std::uint32_t>(std::max(std::ceil(std::log2(size)), 0.0)), least);
}

Reduction bind_distinct_sketch(const Invocation& call, Reduction reduction) {
  call.takes(1, 2);
  const double error = error_of(call, 1, 0.02, 0.005);
  const std::uint32_t bits = bits_for(std::pow(1.04 / error, 2), 6);
  reduction.call.sketch = {.bits = bits, .listed = (1U << bits) / 16};
  reduction.call.arguments = {as_counted(call.b, bind(call.b, call.scope, call.arguments[0]), call.arguments[0].where)};
  reduction.call.distinct = false;
  reduction.type = ir::kLong;
  return reduction;
}

std::uint32_t billionths_of(Binder& b, const ast::Expr& e) {
  const double fraction = bind_known_number(b, e, "the percentile");
  if (fraction >= 0 && fraction <= 1) return static_cast<std::uint32_t>(std::lround(fraction * 1e9));
  refuse(e.where, "the percentile must be from 0 to 1",
         fraction > 1 && fraction <= 100 ? fmt::format("write {:g}", fraction / 100) : "the 95th is 0.95");
}

/// Room for 64 powers of two, or for all that the type can hold.
std::uint32_t buckets_for(ir::Type type, std::uint32_t bits) {
  const std::uint32_t value_bits = type == ir::kByte ? 8 : type == ir::kShort ? 16 : 64;
  if (value_bits <= bits + 1) return 1U << value_bits;
  return std::min(64U << bits, ((2 * (value_bits - bits)) << bits) + 1);
}

Reduction bind_quantile_sketch(const Invocation& call, Reduction reduction) {
  const std::size_t given = reduction.name == "approx_median" ? 1 : 2;
  call.takes(given, given + 1);
  const ast::Expr& e = call.arguments[0];
  const ExprId value = as_number(call.b, bind(call.b, call.scope, e), e.where, call.role());
  const std::uint32_t bits = bits_for(0.5 / error_of(call, given, 0.01, 0.0001), 2);
  reduction.call.sketch = {.bits = bits,
                           .width = buckets_for(call.b.type(value), bits),
                           .billionths = given == 1 ? 500'000'000 : billionths_of(call.b, call.arguments[1])};
  reduction.call.arguments = {call.b.cast(value, ir::kDouble)};
  reduction.type = ir::kDouble;
  return reduction;
}

Reduction bind_frequency_sketch(const Invocation& call, Reduction reduction) {
  call.takes(1, 4);
  if (reduction.call.distinct) refuse(call.name.where, "a frequency cannot be 'distinct'", "drop 'distinct'");
  Binder& b = call.b;
  const ExprId counted = as_counted(b, bind(b, call.scope, call.arguments[0]), call.arguments[0].where);
  const ast::Expr& probe = call.arguments[call.arguments.size() > 1 ? 1 : 0];
  const double confidence = call.arguments.size() > 3 ? bind_fraction(b, call.arguments[3], 0, "the confidence") : 0.99;
  reduction.call.sketch = frequency_sketch(error_of(call, 2, 0.001, 0), confidence, call.name.where);
  reduction.call.arguments = {counted};
  reduction.probe = as_probe(b, bind(b, call.scope, probe), b.type(counted), probe.where);
  reduction.type = ir::kLong;
  return reduction;
}

}  // namespace

double bind_fraction(Binder& b, const ast::Expr& e, double least, std::string_view role) {
  const double fraction = bind_known_number(b, e, role);
  if (std::isnan(fraction) || fraction <= 0 || fraction >= 1)
    refuse(e.where, fmt::format("{} must be above 0 and below 1", role), "it is a fraction: 0.05 is 5%");
  if (fraction < least)
    refuse(e.where, fmt::format("{} must be {} at least", role, least), "for less, use the exact aggregate");
  return fraction;
}

ir::Sketch frequency_sketch(double error, double confidence, ir::Span where) {
  constexpr double kMostCounters = 1 << 24;
  const double width = std::ceil(std::numbers::e / error);
  const double depth = std::ceil(-std::log1p(-confidence));
  if (width * depth > kMostCounters) {
    refuse(where,
           fmt::format("this sketch needs {:.0f} counters, and the limit is {:.0f}", width * depth, kMostCounters),
           "allow a larger error, or a lower confidence");
  }
  return {.width = static_cast<std::uint32_t>(width), .depth = static_cast<std::uint32_t>(depth), .listed = 8};
}

ExprId as_counted(Binder& b, const Value& value, ir::Span where) {
  if (value.kind != Value::Kind::plain || value.type.list)
    refuse(where, fmt::format("a sketch cannot count {}", describe(value)), "give it a number, a string or a boolean");
  return value.is_number() ? b.cast(value.id, value.is_integer() ? ir::kLong : ir::kDouble) : value.id;
}

ExprId as_probe(Binder& b, const Value& value, ir::Type counted, ir::Span where) {
  return as_type(b, value, counted, where, "the value to look for");
}

Reduction bind_sketch(const Invocation& call, Reduction reduction) {
  const ir::AggregateFunction function = reduction.call.function;
  if (function == ir::AggregateFunction::approx_distinct) return bind_distinct_sketch(call, std::move(reduction));
  if (function == ir::AggregateFunction::approx_quantile) return bind_quantile_sketch(call, std::move(reduction));
  return bind_frequency_sketch(call, std::move(reduction));
}

}  // namespace eplc::frontend
