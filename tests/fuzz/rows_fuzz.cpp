// Any text as CSV, flat JSON Lines and a log. However it is cut into pieces, it gives the same rows or is refused.
#define DOCTEST_CONFIG_DISABLE
#define DOCTEST_CONFIG_EVALUATE_ASSERTS_EVEN_WHEN_DISABLED
#pragma clang diagnostic ignored "-Wunused-variable"  // Of the checks that are disabled.
#include "tests/fuzz/target.h"
#include "tests/unit/host/echo.h"

void eplc::fuzz::test(std::string_view input) {
  using namespace host::test;
  static const Echo flat{{"n", Type::int16}, {"v", Type::float64}, {"s", Type::string}};
  static const Echo nested{
      {"g", Type::int64},      {"ok", Type::boolean},        {"at", Type::boolean, -1, false, true},
      {"x", Type::float32, 2}, {"xs", Type::int8, -1, true}, {"extra", Type::dynamic}};
  const std::string text(input);
  const Echo& echo = text.find("extra") == std::string::npos ? flat : nested;
  const char* stream = text.find("\"time\"") == std::string::npos ? "S" : "";
  const auto rows = [&](std::size_t piece) {
    std::optional<std::string> printed;
    accepts([&] { printed = echo.print(*echo.open(text, stream, piece), Format::jsonl); });
    return printed;
  };
  require(rows(SIZE_MAX) == rows(1 + (text.size() % 13)));
}
