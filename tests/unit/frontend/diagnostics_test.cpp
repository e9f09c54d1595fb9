#include <doctest/doctest.h>

#include <fstream>
#include <random>

#include "frontend/input_limits.h"
#include "tests/unit/frontend/program.h"

namespace eplc::frontend::test {
namespace {

constexpr std::string_view kMark = "»";

struct Example {
  std::string query;
  std::string expected;
};

std::vector<Example> read_examples() {
  std::ifstream file("tests/unit/frontend/diagnostics.txt");
  std::vector<Example> examples;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("  ")) {
      examples.back().expected += line + "\n";
    } else if (!line.empty() && !line.starts_with('#')) {
      examples.push_back({line});
    }
  }
  return examples;
}

std::string unmarked(std::string text) {
  for (std::size_t at = 0; (at = text.find(kMark, at)) != std::string::npos;) text.erase(at, kMark.size());
  return text;
}

/// The query with a mark where each diagnostic points, and the diagnostics as the table lists them.
Example diagnose(const std::string& query) {
  const std::string schemas = kSchemas;
  const Program program(schemas + query);
  Example found{query};
  std::size_t marks = 0;
  for (const auto& [severity, where, message, hint] : program.diagnostics.all()) {
    found.query.insert(where.begin - schemas.size() + (kMark.size() * marks++), kMark);
    found.expected += (severity == ir::Severity::error ? "  error: " : "  warning: ") + message + "\n";
    if (!hint.empty()) found.expected += "    " + hint + "\n";
  }
  CHECK(program.graph.has_value() != program.diagnostics.has_errors());
  return found;
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string result;
  for (std::size_t i = 0; i < times; ++i) result += text;
  return result;
}

/// `pattern` once for each number from 1, with `@` as that number and `%` as the one before.
std::string numbered(const std::string& pattern, std::size_t times) {
  std::string result;
  for (std::size_t i = 1; i <= times; ++i) {
    for (const char c : pattern)
      result += c == '@' ? std::to_string(i) : c == '%' ? std::to_string(i - 1) : std::string(1, c);
  }
  return result;
}

void check_reports(const std::string& text, const std::string& message, std::vector<Define> defines = {}) {
  const std::string report = Program(text, std::move(defines)).report();
  CHECK_MESSAGE(report.find(message) != std::string::npos, message, " is not in: ", report);
}

TEST_CASE("each diagnostic has its place, its words and its hint") {
  const std::vector<Example> examples = read_examples();
  REQUIRE(examples.size() > 200);
  for (const Example& example : examples) {
    const Example found = diagnose(unmarked(example.query));
    CHECK(found.query + "\n" + found.expected == example.query + "\n" + example.expected);
  }
}

TEST_CASE("a file in another encoding is named as such") {
  check_reports(std::string("\xFF\xFEs\0e\0", 6), "this file is UTF-16");
  check_reports("select 'caf\xE9' from A", "this text is not UTF-8");
  check_reports("select caf\xE9 from A", "this text is not UTF-8");
}

TEST_CASE("-D is checked against its use") {
  check_reports("create variable int n = 1", "-D n=1.5 does not give an int", {{"n", "1.5"}});
  check_reports("create variable int limit = 1", "no statement uses -D limti", {{"limti", "2"}});
}

TEST_CASE("input past a limit is refused") {
  const std::string schemas = kSchemas;
  const std::size_t deep = 50'000;
  for (const std::string& nested :
       {"select " + repeated("(", deep), "select " + repeated("not ", deep), "select " + repeated("- ", deep),
        "select x" + repeated("+x", deep), "select k" + repeated(".trim()", deep), "select " + repeated("f(", deep),
        "select " + repeated("(select ", deep), "select * from pattern [" + repeated("every ", deep),
        "select * from pattern [" + repeated("(", deep), "select * from pattern [A" + repeated(" -> A", deep) + "]",
        "select * from A match_recognize (measures 1 as n pattern " + repeated("(", deep),
        "select x from A group by " + repeated("cube(", deep), "create schema S(a " + repeated("List<", deep)}) {
    check_reports(schemas + nested, "nested more than 200 deep");
  }
  check_reports(std::string(limit::kFileBytes + 1, ' '), "at most 4 MiB");
  check_reports(repeated("oops;", 1000), "too many errors");
  check_reports("create constant variable int c0 = 1;" + numbered("create constant variable int c@ = c% + c%;", 40),
                "this expression is too large");
  check_reports(schemas + "create expression e0 {null};" + numbered("create expression e@ {coalesce(e%, e%)};", 40) +
                    "select e40 from A",
                "this statement is too large");
  check_reports("create schema S0(a int);" + numbered("create schema S@(a S%, b S%);", 40), "at most 2000 fields");
  check_reports(schemas + "select 1 from A#keepall" + numbered(", B#keepall b@", 16), "at most 16 streams");
  check_reports(schemas + "select 1 from pattern [a=A" + numbered(" or b@=B", 200) + "]", "at most 200 tags");
  check_reports("create context C context L start @now" + repeated(", context L start @now", 8), "at most 8 levels");
  check_reports(schemas + "select count(*) from A group by cube(x" + numbered(", x + @", 30) + ")",
                "more than 256 grouping sets");
  check_reports(schemas + "select * from A match_recognize (measures 1 as n pattern (match_recognize_permute(V" +
                    numbered(", V@", 30) + ")))",
                "more than 1000 places");
}

TEST_CASE("long flat lists are no nesting") {
  const Program program(kSchemas + ("select id from A(x = 0" + numbered(" or x = @", 2000) + ") where x in (0" +
                                    numbered(", @", 2000) + ")"));
  CHECK_MESSAGE(program.graph.has_value(), program.report());
}

TEST_CASE("a damaged query gives a valid graph or an error") {
  const std::vector<Example> examples = read_examples();
  std::mt19937 random(1);
  const auto word_start = [&](const std::string& text) { return text.rfind(' ', random() % text.size()) + 1; };
  for (int round = 0; round < 3000; ++round) {
    const std::string head = unmarked(examples[random() % examples.size()].query);
    const std::string tail = unmarked(examples[random() % examples.size()].query);
    const std::string query = head.substr(0, word_start(head)) + tail.substr(word_start(tail));
    CAPTURE(query);
    const Program program(kSchemas + query);
    CHECK(program.graph.has_value() != program.diagnostics.has_errors());
  }
}

}  // namespace
}  // namespace eplc::frontend::test
