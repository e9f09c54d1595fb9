#include <algorithm>
#include <random>

#include "runtime/host/intake.h"
#include "tests/unit/host/echo.h"

namespace eplc::host::test {
namespace {

TEST_CASE("a CSV as people save it gives the rows of a clean one") {
  const Echo echo{{"wind_speed", Type::float64}, {"n", Type::int32}, {"name", Type::string}};
  const std::string rows = R"(1:{"wind_speed":1.5,"n":-2,"name":"a b"} 2:{"wind_speed":null,"n":3,"name":null})";
  for (const std::string text : {
           "ts,wind_speed,n,name\n1,1.5,-2,a b\n2,,3,\n",
           "\xEF\xBB\xBF\"ts\",\"wind_speed\",n,name\r\n\"1\",\"1.5\",-2,\"a b\"\r\n2,NA,3,",
           "ts,wind_speed,n,name\r1,1.5,-2,a b\r2,,3,\r",
           "sep=;\nts;wind_speed;n;name\n1;1,5;-2;a b\n2;;3;\n",
           "ts\twind_speed\tn\tname\n1\t1,5\t-2\ta b\n2\t\t3\t\n",
           "ts|wind_speed|n|name\n1|+1.50|\u22122|a b\n2|null|3.0|\n",
           "Export, time, \"unclosed\n\n,,,\nts,wind_speed,n,name\n\n1,15e-1,-2,a b\n,,,\n# note\n2,,3,\n\n",
           "Name, Extra, N, Wind Speed, Time\na b, \"x,\ny\", -2, 1.5, 1\n, , 3, , 2\n",
           "ts,wind_speed,n,name,\n1,1.5,-2,a b,\nts,wind_speed,n,name\n2,,3,,,\n",
           "timestamp,wind_speed,n,name\n1970-01-01T00:00:00.001Z,1.5,-2,a b\n1970-01-01 01:00:00.002+01:00,,3,\n",
           "{\"ts\":1,\"wind_speed\":1.5,\"n\":-2,\"name\":\"a\\u0020b\"}\n\n { \"N\" : 3, \"x\":[{}], \"ts\": 2 }",
       }) {
    CHECK_MESSAGE(echo(text) == rows, text);
  }
}

TEST_CASE("a bad row is named by line and column") {
  const Echo echo{{"x", Type::int16}, {"f", Type::float32}, {"s", Type::string}};
  const auto error = [&](const std::string& row) { return echo.error("ts,x,f,s\r\n5,1,1,\"a\nb\"\n" + row); };
  CHECK(error("6,abc,1,s") == "in:4:3: error: field 'x' needs a number, not 'abc'\n  6,abc,1,s\n    ^\n");
  CHECK_HAS(error("6,32768,1,s"), "in:4:3: error: '32768' is out of range for field 'x'");
  CHECK(error("6,-32768,1e-60,s") == "no error");
  CHECK_HAS(error("6,1.5,1,s"), "in:4:3: error: field 'x' needs a whole number");
  CHECK_HAS(error("6,1,1e39,s"), "in:4:5: error: '1e39' is out of range");
  CHECK_HAS(error("6,1,\"1,234\",s"), "could have decimals or a thousands separator");
  CHECK_HAS(error("6,1,1"), "in:4:6: error: this row has 3 of the header's 4 cells");
  CHECK_HAS(error("6,1,1,s,t"), "in:4:9: error: this row has more cells");
  CHECK_HAS(error("6,1,1,\"s\n7,1,1,s\n"), "in:4:1: error: a quote in this row is never closed");
  CHECK_HAS(error("6,1,1,\"s\"t"), "goes on after its closing quote");
  CHECK_HAS(error("6,1,1,caf\xE9"), "'caf?' is not UTF-8");
  CHECK_HAS(error(",1,1,s"), "in:4:1: error: this row has no time");
  CHECK_HAS(error("2,1,1,s"), "admit the row with --lateness 3");
  CHECK_HAS(error("01/02/2024,1,1,s"), "the day or the month first");
  CHECK_HAS(error("2023-02-29,1,1,s"), "not a valid date");
  CHECK_HAS(error("99999999999999999999,1,1,s"), "is not a time, or is out of range");
  CHECK_HAS(error("6,1,1," + std::string(TextFile::kLongestRow * 3, 's')), "in:4:1: error: this row is longer than");
  CHECK_HAS(echo.error("title\nts,x,f\n"), "in:2:1: error: the header has no column 's'");
  CHECK_HAS(echo.error("ts,x,f,s,x\n"), "several columns 'x'");
  CHECK_HAS(echo.error("x,f,s\n"), "there is no time column");
  CHECK_HAS(echo.error("ts;x;f;s\n1;1;1,5;s\n2;1;2.5;s"), "in:3:5: error: '2.5' has another decimal mark");
  CHECK_HAS(echo.error("ts,x,f,s\n1700000000,1,1,s"), "--time ts:s");
  CHECK_HAS(echo.error(std::string("\xFF\xFEt\0s\0", 6)), "UTF-16");
  CHECK_HAS(echo.error("[{\"ts\":1}]"), "JSON array");
}

TEST_CASE("a known decimal mark makes the other a thousands separator") {
  const Echo echo{{"x", Type::int32}, {"f", Type::float64}};
  CHECK(echo("ts;f;x\n1;0,5;1.200") == R"(1:{"x":1200,"f":0.5})");
  CHECK(echo("ts,f,x\n1,\"1,234.5\",\"1,200\"") == R"(1:{"x":1200,"f":1234.5})");
}

TEST_CASE("columns that nothing reads may be missing or hold anything") {
  const Echo echo{{"x", Type::int32}, {.name = "y", .type = Type::int32, .used = false}};
  CHECK(echo("ts,x,y\n1,2,junk") == R"(1:{"x":2,"y":null})");
  CHECK(echo("ts,x\n1,2") == R"(1:{"x":2,"y":null})");
}

TEST_CASE("times") {
  Echo echo{};
  const auto time = [&](const std::string& text) { return echo("ts\n\"" + text + "\""); };
  for (const std::string text :
       {"2024-03-05T13:04:05Z", "2024-03-05 14:04:05+0100", "20240305T130405Z", "2024/3/5 13:04:05",
        "5.3.2024 13:04:05 UTC", "Mar 5, 2024 1:04:05 PM", "Tue, 05 Mar 2024 08:04:05 -05:00", "1709643845000",
        "1.709643845E+12", "1,709,643,845,000"}) {
    CHECK_MESSAGE(time(text) == "1709643845000:{}", text);
  }
  CHECK(echo("ts\n13/01/1970\n01/02/1970") == "1036800000:{} 2678400000:{}");
  CHECK(echo("ts\n1/13/1970\n2/1/1970") == "1036800000:{} 2678400000:{}");
  CHECK_HAS(echo.error("ts\n13/01/1970\n01/14/1970"), "not a valid date");
  CHECK_HAS(echo.error("ts\n45729.375"), "a spreadsheet's count of days");
  CHECK_HAS(echo.error("ts\n1709643845000000"), "--time ts:us");
  echo.options.time = parse_time_column("ts:mdy");
  CHECK(time("01/02/1970") == "86400000:{}");
  CHECK(time("1969-12-31T23:59:59.9995") == "-1:{}");
  echo.options.time.unit = TimeUnit::seconds;
  CHECK(time("1.001") == "1001:{}");
  CHECK(time("-0.0001") == "-1:{}");
  echo.options.time = parse_time_column("at:ns");
  CHECK(echo("at\n1709643845123456789") == "1709643845123:{}");
  CHECK(parse_duration("1.5 min") == 90'000);
  CHECK(parse_instant("1970-01-02") == 86'400'000);
  CHECK_THROWS_AS(parse_duration("-1"), UsageError);
}

TEST_CASE("structs, lists and dynamic fields survive JSON and CSV") {
  const Echo echo{
      {"at", Type::boolean, -1, false, true},   {"x", Type::float32, 0},     {"tags", Type::string, -1, true},
      {"parts", Type::boolean, -1, true, true}, {"n", Type::int64, 3, true}, {"extra", Type::dynamic}};
  const std::string event =
      R"({"at":{"x":0.1},"tags":["a\"\n\u0001😀",null,""],"parts":[{"n":9007199254740993},null,{"n":null}],"extra":7})";
  const std::string log = R"({"event":)" + event + R"(,"time":3,"stream":"S"})" + "\n{\"time\":4}\n" +
                          R"({"stream":"S","time":5,"event":{"tags":[]}})";
  const std::string rows = "3:" + event + R"( 5:{"at":null,"tags":[],"parts":null,"extra":null})";
  CHECK(echo(log, "") == rows);
  const std::string csv = echo.print(*echo.open(log, ""), Format::csv);
  CHECK(csv.starts_with("at.x,tags,parts,extra\n0.1,"));
  const std::size_t second = csv.find('\n') + 1;
  const std::size_t third = csv.find('\n', second) + 1;
  CHECK(echo("ts," + csv.substr(0, second) + "3," + csv.substr(second, third - second) + "5," + csv.substr(third)) ==
        rows);
  CHECK_HAS(echo(R"({"ts":1,"tags":["\ud83d\ude00"],"extra":{"a": [1]}})"),
            R"(["😀"],"parts":null,"extra":{"a": [1]})");
}

TEST_CASE("a bad line of a log is named") {
  const Echo echo{{"x", Type::int32}};
  const auto error = [&](const std::string& line) { return echo.error("{\"time\":1}\n" + line, ""); };
  CHECK_HAS(error(R"({"stream":"T","time":1,"event":{}})"), "in:2:11: error: the queries have no input stream 'T'");
  CHECK_HAS(error(R"({"stream":"S","time":1,"event":{"x":"one"}})"), "in:2:37: error: field 'x' needs a number");
  CHECK_HAS(error(R"({"stream":"S","time":1,"event":{"x":[1]}})"), "needs a single value");
  CHECK_HAS(error(R"({"stream":"S","time":1,"event":{"x":1})"), "before the end of the line");
  CHECK_HAS(error(R"({"stream":"S","time":1,"event":{"y":tru}})"), "'tru' is not a JSON value");
  CHECK_HAS(error(R"({"stream":"S","time":1,"event":{"y":"\ud83d"}})"), "half of a character");
  CHECK_HAS(error(R"({"stream":"S","time":1,"kind":"delete","event":{}})"), "no history is kept");
  CHECK_HAS(error(R"({"stream":"S","event":{}})"), "no \"time\"");
  CHECK_HAS(error(R"({"time":1,"x":2})"), "--input STREAM=FILE");
  CHECK_HAS(error(R"({"time":1} {"time":2})"), "expected the end of the line");
  CHECK_HAS(error(R"({"y":)" + std::string(100'000, '[')), "nest more than 256 deep");
  CHECK_HAS(echo.error(R"({"stream":"S","time":1,"event":{}})"), "this is a log");
}

TEST_CASE("damaged text gives rows or an error, and nothing worse") {
  const Echo echo{{"x", Type::float32}, {"s", Type::string}, {"l", Type::int8, -1, true}};
  const std::string clean[] = {"ts,x,s,l\n1,2.5,\"a\"\"b\",\"[1,2]\"\r\n2024-01-01T00:00,1e3,é,\n",
                               R"({"ts":1,"x":-2.5,"s":"a\u00e9\n","l":[1,null],"y":{"z":[]}})"};
  const std::string_view bytes = "\",;\n\r\\[]{}:-.e9u \xC3";
  std::mt19937 random(1);
  int refused = 0;
  for (int i = 0; i < 4000; ++i) {
    std::string text = clean[i % 2];
    for (int edits = 0; edits < 2; ++edits)
      text.replace(random() % text.size(), random() % 3, 1, bytes[random() % bytes.size()]);
    const std::string error = echo.error(text);
    CHECK((error == "no error" || error.starts_with("in:")));
    refused += static_cast<int>(error != "no error");
  }
  CHECK((refused > 0 && refused < 4000));
}

TEST_CASE("late rows are sorted in, and files are merged, keeping the order of equal times") {
  Echo echo{{"s", Type::string}};
  echo.options.lateness = 50;
  std::mt19937 random(2);
  std::vector<std::pair<core::Time, std::string>> rows;
  Intake intake(echo.inputs(), echo.options);
  for (int file = 0; file < 3; ++file) {
    std::string text = "ts,s\n";
    for (int i = 0; i < 3000; ++i) {
      rows.emplace_back(i + (random() % 51), std::to_string(rows.size()));
      text += std::to_string(rows.back().first) + "," + rows.back().second + "\n";
    }
    intake.add("S", text_in_pieces(text, 1000));
  }
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.first; });
  std::string expected = "s\n";
  for (const auto& row : rows) expected += row.second + "\n";
  CHECK((echo.print(intake, Format::csv) == expected));
}

}  // namespace
}  // namespace eplc::host::test
