// `@quality(loss = {{0, 1}, {1, 0}})`.
#include <set>

#include "frontend/syntax/grammar.h"

namespace eplc::frontend::parse {
namespace {

double curve_number(Cursor& in) {
  const bool negative = in.accept("-");
  const auto literal = in.peek().kind == Token::Kind::number ? number(in.peek().text) : std::nullopt;
  if (!literal) in.expected("a number");
  in.take();
  const auto* whole = std::get_if<std::int64_t>(&literal->value);
  return (negative ? -1 : 1) * (whole != nullptr ? static_cast<double>(*whole) : std::get<double>(literal->value));
}

double curve_share(Cursor& in) {
  const double amount = curve_number(in);
  return in.accept("%") ? amount / 100 : amount;
}

/// A plain number is seconds, as in a window.
double curve_seconds(Cursor& in) {
  const double amount = curve_number(in);
  if (in.accept("msec") || in.accept("ms")) return amount / 1000;
  if (in.accept("min")) return amount * 60;
  if (!in.accept("sec") && !in.accept("s") && !in.at(",")) in.expected("'msec', 'sec' or 'min'");
  return amount;
}

ir::Curve quality_curve(Cursor& in, double (*position)(Cursor&)) {
  const ir::Span start = in.here();
  in.expect("{");
  auto points = in.list([&](Cursor& /*same*/) {
    in.expect("{");
    ir::CurvePoint point{position(in)};
    in.expect(",");
    point.quality = curve_share(in);
    in.expect("}");
    return point;
  });
  in.expect("}");
  return {std::move(points), in.since(start)};
}

void quality_argument(Cursor& in, ir::Quality& quality) {
  if (in.accept("delay =")) {
    quality.delay = quality_curve(in, curve_seconds);
  } else if (in.accept("loss =")) {
    quality.loss = quality_curve(in, curve_share);
  } else if (in.accept("value =")) {
    quality.value = quality_curve(in, curve_number);
  } else if (in.accept("field =")) {
    quality.field = in.peek().kind == Token::Kind::string ? in.take().text : in.dotted_name("a field").text;
  } else if (in.accept("seed =")) {
    const ir::Span where = in.here();
    const double seed = curve_number(in);
    if (seed < 0 || seed > UINT32_MAX) refuse(where, "a seed is a number from 0 to 4294967295", "");
    quality.seed = static_cast<std::uint32_t>(seed);
  } else {
    in.expected("'delay =', 'loss =', 'value =', 'field =' or 'seed ='");
  }
}

}  // namespace

ir::Quality quality(Cursor& in, ir::Span start) {
  ir::Quality quality;
  std::set<std::string> given;
  in.expect("(");
  do {
    if (!given.insert(in.peek().key).second) refuse(in.here(), fmt::format("'{}' is given twice", in.peek().text), "");
    quality_argument(in, quality);
  } while (in.accept(","));
  in.expect(")");
  quality.where = in.since(start);
  return quality;
}

}  // namespace eplc::frontend::parse
