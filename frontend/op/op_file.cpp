#include "frontend/op/op_file.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <functional>
#include <span>

#include "frontend/op/cpp_text.h"
#include "frontend/refusal.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

constexpr const char* kOpLayout = "an operator is: C++, %%, the lines %in and %out, %%, and %{ its body %}";
constexpr const char* kPortForm = "write NAME<Type, window, format>, as in S_plate<std::string, null, JSON>";

struct OpUnit {
  std::string_view name;
  double factor;
};
constexpr OpUnit kNoUnit[] = {{"", 1}};
constexpr OpUnit kByteUnits[] = {{"", 1}, {"b", 1}, {"kb", 1e3}, {"mb", 1e6}, {"kib", 1024}, {"mib", 1048576}};
constexpr OpUnit kPeriodUnits[] = {
    {"ms", 1},       {"msec", 1},      {"s", 1e3},  {"sec", 1e3},   {"second", 1e3}, {"seconds", 1e3}, {"min", 6e4},
    {"minute", 6e4}, {"minutes", 6e4}, {"h", 36e5}, {"hour", 36e5}, {"hours", 36e5}, {"day", 864e5},   {"days", 864e5}};

bool is_identifier(std::string_view name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, is_word_character);
}

/// `plate_count` for `jobs/plate-count.op`.
std::string name_from_path(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  std::string name(path.substr(0, path.rfind('.')));
  std::ranges::replace_if(name, std::not_fn(is_word_character), '_');
  return name;
}

class OpParser {
 public:
  OpParser(const ir::Sources& sources, ir::FileId file) : file_(file), text_(sources.text(file)) {
    op_.name = name_from_path(sources.path(file));
  }

  OpFile parse() {
    const std::size_t begin = text_.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    std::size_t at = find_mark("%%", begin);
    if (at == text_.size()) refuse(span(begin, begin), "this operator has no '%%'", kOpLayout);
    op_.preamble = span(begin, at);
    for (at = skip_blanks(text_, at + 2); !is_at(at, "%%"); at = skip_blanks(text_, at)) at = directive(at);
    check_directives(span(at, at + 2));
    body(skip_blanks(text_, at + 2));
    return std::move(op_);
  }

 private:
  ir::Span span(std::size_t begin, std::size_t end) const {
    return {file_, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }
  std::string_view text(ir::Span where) const { return text_.substr(where.begin, where.end - where.begin); }
  bool is_at(std::size_t at, std::string_view mark) const { return text_.substr(at).starts_with(mark); }

  std::size_t find_mark(std::string_view mark, std::size_t at) const {
    while (at < text_.size() && !is_at(at, mark)) at = end_of_token(text_, at);
    return at;
  }

  /// Without the blanks and comments around it.
  ir::Span trimmed(std::size_t begin, std::size_t end) const {
    const std::string_view part = text_.substr(0, end);
    begin = skip_blanks(part, begin);
    std::size_t last = begin;
    for (std::size_t at = begin; at < end; at = skip_blanks(part, last)) last = end_of_token(part, at);
    return span(begin, last);
  }

  /// Returns the end of its line.
  std::size_t directive(std::size_t at) {
    if (at == text_.size() || is_at(at, "%{")) refuse(span(at, at), "expected '%%' after the directives", kOpLayout);
    if (text_[at] != '%' || at + 1 == text_.size())
      refuse(span(at, at), "expected a directive, such as %in or %out", "C++ goes before the first '%%'");
    const ir::Span word = span(at, end_of_token(text_, at + 1));
    const std::size_t end = find_mark("\n", word.end);
    ir::Span rest = trimmed(word.end, end);
    if (text(rest).ends_with(';')) rest = trimmed(rest.begin, rest.end - 1);
    apply(word, rest);
    return end;
  }

  void apply(ir::Span word, ir::Span rest) {
    const std::string name = lower_case(text(word));
    if (name == "%in") return op_.inputs.push_back(port(rest, true));
    if (name == "%out") return op_.outputs.push_back(port(rest, false));
    if (name == "%state") return op_.state.push_back(rest);
    if (name == "%cost") return set(op_.cost, rest, kNoUnit, "the instructions of a call, such as 2e6");
    if (name == "%selectivity") return set(op_.selectivity, rest, kNoUnit, "the items that a call pushes, such as 0.5");
    if (name == "%size") return set(op_.item_bytes, rest, kByteUnits, "the size of an item, such as 20 kB");
    if (name == "%every") return set(op_.every_ms, rest, kPeriodUnits, "a period, such as 10 sec");
    if (name == "%name") {
      op_.name = text(rest);
    } else if (name == "%target") {
      op_.target = choice(rest, {"wearable", "phone", "edge", "cloud"}, "target");
    } else if (name == "%pure" && text(rest).empty()) {
      op_.pure = true;
    } else {
      refuse(word, fmt::format("unknown directive '{}'", text(span(word.begin, name == "%pure" ? rest.end : word.end))),
             suggest(name, {"%in", "%out", "%state", "%cost", "%selectivity", "%size", "%every", "%name", "%target",
                            "%pure"}));
    }
  }

  void set(std::optional<double>& figure, ir::Span where, std::span<const OpUnit> units, const char* wanted) const {
    constexpr double kLargest = 1e13;
    if (figure) refuse(where, "this is given twice", "drop one");
    const std::string_view given = text(where);
    double value = -1;
    const char* end = std::from_chars(given.data(), given.data() + given.size(), value).ptr;
    const auto unit = std::ranges::find(units, lower_case(text(trimmed(end - text_.data(), where.end))), &OpUnit::name);
    const double least = &figure == &op_.every_ms ? 1 : 0;
    if (unit == units.end() || std::isnan(value) || value * unit->factor < least || value * unit->factor > kLargest)
      refuse(where, fmt::format("expected {}", wanted), {});
    figure = value * unit->factor;
  }

  std::string choice(ir::Span where, const std::vector<std::string>& words, std::string_view what) const {
    const std::string word = lower_case(text(where));
    const auto is_it = [&](const std::string& each) { return lower_case(each) == word; };
    if (std::ranges::any_of(words, is_it)) return word;
    refuse(where, fmt::format("unknown {} '{}'", what, text(where)), "write " + join(words, " or "));
  }

  /// The type may have commas of its own, so the window and the format are found from the end.
  OpFile::Port port(ir::Span where, bool is_input) const {
    const std::string_view whole = text_.substr(0, where.end);
    const std::size_t open = whole.find('<', where.begin);
    const std::size_t second = whole.rfind(',');
    const std::size_t first = whole.rfind(',', second - 1);
    if (!whole.ends_with('>') || open == std::string_view::npos || first == std::string_view::npos || first < open)
      refuse(where, "expected a name, and then a type, a window and a format in '<' and '>'", kPortForm);
    const ir::Span name = trimmed(where.begin, open);
    if (!is_identifier(text(name))) refuse(name, "expected the name of a stream", kPortForm);
    for (const auto* ports : {&op_.inputs, &op_.outputs}) {
      if (std::ranges::count(*ports, text(name), &OpFile::Port::name) > 0)
        refuse(name, fmt::format("'{}' is already declared", text(name)), "choose another name");
    }
    const ir::Span window = trimmed(first + 1, second);
    const std::string kind = choice(window, {"null", "fixed", "sliding"}, "window");
    if (!is_input && kind != "null") refuse(window, "a %out has no window", "write null; its reader chooses one");
    using enum OpFile::Window;
    return {std::string(text(name)), name, trimmed(open + 1, first),
            kind == "null" ? none : (kind == "fixed" ? fixed : sliding),
            choice(trimmed(second + 1, where.end - 1), {"JSON", "File"}, "format") == "file"};
  }

  void check_directives(ir::Span end) const {
    if (op_.outputs.empty()) refuse(end, "this operator has no %out", "add one, or write a void function for --host");
    if (op_.every_ms && !op_.inputs.empty())
      refuse(op_.inputs.front().where, "an operator with %every makes a stream, and reads none", "drop %every or %in");
    if (!is_identifier(op_.name))
      refuse(end, fmt::format("'{}' cannot name an operator", op_.name), "give it a name such as '%name detect'");
  }

  void body(std::size_t at) {
    if (!is_at(at, "%{")) refuse(span(at, at), "expected '%{'", kOpLayout);
    const std::size_t end = find_mark("%}", at + 2);
    if (end == text_.size()) refuse(span(at, at + 2), "this '%{' is not closed", "end the body with '%}'");
    op_.body = span(at + 2, end);
    at = skip_blanks(text_, end + 2);
    if (is_at(at, "%%")) at = skip_blanks(text_, at + 2);
    if (at < text_.size()) refuse(span(at, at), "nothing may follow '%}'", "give each operator a file of its own");
  }

  ir::FileId file_;
  std::string_view text_;
  OpFile op_;
};

}  // namespace

bool is_op_path(std::string_view path) { return lower_case(path).ends_with(".op"); }

std::optional<OpFile> parse_op_file(const ir::Sources& sources, ir::FileId file, ir::Diagnostics& diagnostics) {
  std::optional<OpFile> op;
  attempt(diagnostics, [&] { op = OpParser(sources, file).parse(); });
  return op;
}

}  // namespace eplc::frontend
