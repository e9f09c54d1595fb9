// Numbers, strings, periods and crontabs.
#include <charconv>

#include "frontend/syntax/grammar.h"
#include "frontend/text.h"

namespace eplc::frontend::parse {
namespace {

using ast::Expr;
using ast::TimeUnit;
using ast::expr::Literal;

template <class T, class... Base>
std::optional<T> read_whole(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool drop_suffix(std::string_view& text, char suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(1);
  return true;
}

template <class T>
std::optional<Literal> floating(std::string_view text, ir::Type type) {
  const auto value = read_whole<T>(text);
  if (!value) return std::nullopt;
  return Literal{static_cast<double>(*value), type};
}

std::optional<Literal> integer(std::string_view text, int base) {
  const bool is_long = drop_suffix(text, 'l');
  const auto value = read_whole<std::int64_t>(text, base);
  if (!value) return std::nullopt;
  return Literal{*value, !is_long && *value == static_cast<std::int32_t>(*value) ? ir::kInt : ir::kLong};
}

std::optional<TimeUnit> time_unit(std::string_view word) {
  drop_suffix(word, 's');
  if (word == "year") return TimeUnit::year;
  if (word == "month") return TimeUnit::month;
  if (word == "week") return TimeUnit::week;
  if (word == "day") return TimeUnit::day;
  if (word == "hour") return TimeUnit::hour;
  if (is_one_of(word, {"minute", "min"})) return TimeUnit::minute;
  if (is_one_of(word, {"second", "sec"})) return TimeUnit::second;
  if (is_one_of(word, {"millisecond", "msec"})) return TimeUnit::millisecond;
  if (is_one_of(word, {"microsecond", "usec"})) return TimeUnit::microsecond;
  return std::nullopt;
}

std::optional<TimeUnit> unit_at(const Cursor& in, std::size_t ahead) {
  const bool after_number = ahead == 0 || in.peek(ahead - 1).kind == Token::Kind::number;
  return in.at("ms", ahead) && after_number ? TimeUnit::millisecond : time_unit(in.peek(ahead).key);
}

Expr next_amount(Cursor& in) {
  if (auto value = literal(in)) return std::move(*value);
  const ast::Name name = in.name("an amount");
  return node(in, name.where, ast::expr::Identifier{name.text});
}

ast::CronRange cron_range(Cursor& in) {
  ast::CronRange range{.where = in.here()};
  if (in.accept("*")) {
    if (in.accept("/")) range.step = operand(in);
    return range;
  }
  range.last = in.accept("last");
  if (!range.last && !in.at("lastweekday")) range.low = arithmetic(in);
  if (range.low && in.accept(":")) range.high = arithmetic(in);
  if (is_one_of(in.peek().key, {"last", "weekday", "lastweekday"})) {
    unsupported(in.here(), fmt::format("this use of '{}' in a crontab", in.peek().key), "list the days");
  }
  return range;
}

std::vector<ast::CronRange> cron_field(Cursor& in) {
  if (!in.accept("[")) return all_of(cron_range(in));
  std::vector<ast::CronRange> ranges = in.list(cron_range);
  in.expect("]");
  return ranges;
}

}  // namespace

std::optional<Literal> number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (const std::size_t prefix = text.find("0x"); prefix <= 1) {
    return integer(std::string(text).erase(prefix, 2), 16);
  }
  if (drop_suffix(text, 'f')) return floating<float>(text, ir::kFloat);
  if (drop_suffix(text, 'd') || text.find_first_of(".e") != std::string_view::npos)
    return floating<double>(text, ir::kDouble);
  return integer(text, 10);
}

std::optional<Expr> literal(Cursor& in) {
  const ir::Span start = in.here();
  if (in.accept("null")) return node(in, start, Literal{});
  if (in.accept("true")) return node(in, start, Literal{true, ir::kBoolean});
  if (in.accept("false")) return node(in, start, Literal{false, ir::kBoolean});
  if (in.peek().kind == Token::Kind::string) return node(in, start, Literal{in.take().text, ir::kString});
  const bool has_sign = in.at("-") || in.at("+");
  if (in.peek(has_sign ? 1 : 0).kind != Token::Kind::number) return std::nullopt;
  const std::string sign = has_sign ? in.take().key : "";
  const auto value = number(sign + in.take().text);
  if (!value)
    refuse(in.since(start), "this number does not fit its type", "a long has 64 bits; for more, write a double");
  return node(in, start, *value);
}

Expr period_from(Cursor& in, Expr amount) {
  // In `select min(x) min, delay ms` the units are aliases.
  const bool is_alias = !amount.as<Literal>() && (in.at("ms") || in.at("from", 1) || amount.as<ast::expr::Call>());
  if (!unit_at(in, 0) || is_alias) return amount;
  const ir::Span start = amount.where;
  ast::expr::Period period;
  std::vector<Expr> amounts = all_of(std::move(amount));
  while (true) {
    period.units.push_back(*unit_at(in, 0));
    in.take();
    if (!unit_at(in, 1) || (in.peek().kind != Token::Kind::number && !in.at_plain_name())) break;
    amounts.push_back(next_amount(in));
  }
  return node(in, start, period, std::move(amounts));
}

ast::Crontab crontab(Cursor& in) {
  const ir::Span start = in.here();
  return {in.bracketed(cron_field), in.since(start)};
}

}  // namespace eplc::frontend::parse
