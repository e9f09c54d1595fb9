// The fast way to parse must give what the careful way gives: the same rows, and the same first error.
#include <random>
#include <utility>

#include "runtime/host/record_reader.h"
#include "runtime/host/text/text_format.h"
#include "tests/unit/host/echo.h"

namespace eplc::host::test {
namespace {

const Echo& every_type() {
  static const Echo echo{{"ts", Type::int64},
                         {"n", Type::int16},
                         {"x", Type::float64},
                         {"f", Type::float32},
                         {"ok", Type::boolean},
                         {"a_rather_long_name_of_text", Type::string},
                         {.name = "skip", .type = Type::int32, .used = false},
                         {"at", Type::boolean, -1, false, true},
                         {"lat", Type::float64, 7},
                         {"tags", Type::int32, -1, true}};
  return echo;
}

/// Files whose cells are mostly ordinary, and sometimes anything that people write.
class Author {
 public:
  explicit Author(unsigned seed) : random_(seed), oddness_(seed % 3 == 0 ? 4 : 60), iso_(seed % 5 == 0) {}

  std::string csv() {
    const std::string separator = any({",", ",", ";", "\t", ", "});
    const std::string ending = any({"\n", "\n", "\r\n", "\r", separator + "\n", "\n\n"});
    const bool quoted = one_in(5);
    const std::string list = separator[0] == ',' ? "\"[1,2]\"" : "[1,2]";
    std::string text =
        join({"ts", "n", "x", "f", "ok", "a_rather_long_name_of_text", "skip", "at.lat", "tags"}, separator) + ending;
    for (int row = 0; row < 60; ++row) {
      const auto cell = [&](const std::string& usual, std::initializer_list<std::string> odd) {
        return one_in(oddness_) ? any(odd) : quoted ? '"' + usual + '"' : usual;
      };
      text += join(
          {cell(time(row), {" 7", "1e3", "5.5", "2024-03-05", "2024-03-05 10:07", "2024-03-05 10:07Z"}),
           cell(integer(), {"", "NA", "3.0", "+4", "\"5\""}), cell(decimal(), {"", "null", "1e-7", "NaN", " 2.5"}),
           cell(decimal(), {"-", "16777217", "-0"}), cell(any({"true", "false", "0", "True"}), {"", "yes", "\"1\""}),
           cell(word(), {"", "\"\"", "\"a\"\"b\"", "\"x\ny,;\"", "5\" pipe", " é ", "null"}),
           cell(integer(), {"junk", "\"a,b\""}), cell(decimal(), {""}), one_in(2) ? "" : list},
          separator);
      text += one_in(oddness_) ? any({"\n", "\r\n", "\n# note\n", "\n,,\n"}) : ending;
    }
    return damage(text, "\",;\n\r-.e9 \xC3");
  }

  std::string json(bool is_log) {
    colon_ = any({":", ":", ": ", " : "});
    comma_ = any({",", ",", ", "});
    shuffled_ = one_in(2);
    const std::string ending = any({"\n", "\r\n"});
    std::string text;
    for (int row = 0; row < 40; ++row) {
      const std::string stamp = iso_ ? '"' + time(row) + '"' : time(row);
      const std::string line =
          !is_log     ? event(stamp)
          : one_in(8) ? object({member("time", stamp)})
                      : object({member("stream", "\"S\""), member("time", stamp), member("event", event(stamp))});
      text += line + (one_in(oddness_) ? any({" \n", "\n\n", "\r"}) : ending);
    }
    return damage(text, "\",:\n\\[]{}-.e0u \t\xC3");
  }

 private:
  std::string event(const std::string& stamp) {
    std::vector<std::string> members{member("ts", stamp)};
    const auto add = [&](const std::string& key, const std::string& usual, std::initializer_list<std::string> odd) {
      if (!one_in(oddness_)) members.push_back(member(key, one_in(oddness_) ? any(odd) : usual));
    };
    add(one_in(oddness_) ? "N" : "n", integer(), {"null", "\"7\"", "2.0", "\"NA\"", "007"});
    add("x", decimal(), {"null", "1e300", "NaN", "1."});
    add("f", decimal(), {"\"2.5\"", "-0"});
    add("ok", any({"true", "false"}), {"null", "1", "\"no\""});
    add("a_rather_long_name_of_text", '"' + word() + '"',
        {"null", "12", R"("\ud83d\ude00")", R"("a\"\\")", R"("\u00e9{,:")", "\"é\""});
    add("skip", any({integer(), decimal(), "\"s\""}), {"[]", "{ }", R"([1, {"a":[null]}, "\n"])", "true", "1e5"});
    add("at", object({member("lat", decimal())}), {"null", "{}", R"({"other":1})"});
    add(any({"tags", "unknown"}), "[1,2]", {"null", "[]"});
    if (one_in(oddness_)) members.push_back(member("n", any({"null", "1"})));
    return object(members);
  }

  std::string member(const std::string& key, const std::string& value) const {
    return '"' + key + '"' + colon_ + value;
  }

  std::string object(std::vector<std::string> members) {
    if (shuffled_) std::ranges::shuffle(members, random_);
    return '{' + join(members, comma_) + '}';
  }

  static std::string join(const std::vector<std::string>& parts, const std::string& separator) {
    std::string text;
    for (const std::string& part : parts) text += (&part == parts.data() ? "" : separator) + part;
    return text;
  }

  std::string damage(std::string text, std::string_view bytes) {
    if (one_in(2)) text.replace(random_() % text.size(), random_() % 3, 1, bytes[random_() % bytes.size()]);
    return text;
  }

  std::string time(int row) {
    if (!iso_) return std::to_string(1'700'000'000'000 + row);
    return "2024-02-2" + any({"8", "9"}) + any({"T", " "}) + "23:59:" + std::to_string(10 + (row % 50)) +
           any({"", ".5", ".250", ".123456"}) + any({"", "Z", "+01:30", "-08:00"});
  }

  std::string integer() { return std::to_string(static_cast<int>(random_() % 2000) - 1000); }
  std::string decimal() { return integer() + "." + std::to_string(random_() >> random_() % 64).substr(0, 16); }
  std::string word() { return std::string(1 + (random_() % 20), static_cast<char>('a' + (random_() % 26))); }
  bool one_in(unsigned n) { return random_() % n == 0; }
  std::string any(std::initializer_list<std::string> texts) { return texts.begin()[random_() % texts.size()]; }

  std::mt19937_64 random_;
  unsigned oddness_;
  bool iso_;
  std::string colon_;
  std::string comma_;
  bool shuffled_ = false;
};

/// Parses a whole text in one way, and gives its events and then its error.
class OneWay final : public BatchSource {
 public:
  OneWay(const std::string& text, const char* stream, bool careful)
      : BatchSource(every_type().inputs()), file_(text_in_pieces(text, SIZE_MAX)) {
    InputOptions options;
    options.lateness = INT64_MAX;
    parser_ = choose_format(every_type().inputs(), stream, file_, options)();
    while (file_.extend()) continue;
    try {
      careful ? read_rows() : parser_->parse(file_);
    } catch (const TextFault& fault) {
      error = file_.diagnose(fault).what();
    }
    error += std::to_string(file_.size());
  }

  Batches read_batches() override { return std::exchange(is_read_, true) ? Batches{} : parser_->block.batches(); }

  std::string error;

 private:
  void read_rows() {
    while (!file_.empty()) {
      const RowParser::Row row = parser_->read_row(file_.begin(), file_.end());
      if (row.end == nullptr) return;
      if (row.event) parser_->block.add(*row.event);
      parser_->habits.has_rows |= row.event.has_value();
      file_.consume(skip_line_break(row.end));
    }
  }

  TextFile file_;
  std::unique_ptr<RowParser> parser_;
  bool is_read_ = false;
};

std::string outcome(const std::string& text, const char* stream, bool careful) {
  try {
    OneWay source(text, stream, careful);
    return every_type().print(source, Format::jsonl) + source.error;
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST_CASE("stretches give what rows give") {
  int whole = 0;
  for (unsigned seed = 0; seed < 900; ++seed) {
    Author author(seed / 3);
    const std::string text = seed % 3 == 0 ? author.csv() : author.json(seed % 3 == 2);
    const char* stream = seed % 3 == 2 ? "" : "S";
    const std::string expected = outcome(text, stream, true);
    REQUIRE_MESSAGE(outcome(text, stream, false) == expected, text);
    whole += static_cast<int>(expected.find("error") == expected.npos);
  }
  CHECK((whole > 400 && whole < 800));
}

TEST_CASE("every instruction set finds the same marks") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const bool is_csv = seed % 2 == 0;
    TextWindow text("in");
    text.assign(is_csv ? Author(seed).csv() : Author(seed).json(true), 1);
    const auto find = [&](Simd simd) {
      Marks marks(simd);
      is_csv ? marks.find_in_csv(text.begin(), text.size(), ',') : marks.find_in_json(text.begin(), text.size());
      return std::tuple(std::vector(marks.begin(), marks.end()), marks.found.line_breaks, marks.found.stopped,
                        marks.found.has_escapes, marks.found.is_ascii,
                        count_line_breaks(text.begin(), text.end(), simd));
    };
    for (const Simd simd : {Simd::avx2, Simd::avx512})
      CHECK((simd > best_simd() || find(simd) == find(Simd::portable)));
  }
}

TEST_CASE("a bad record is refused alone") {
  const Echo echo{{"x", Type::int32}, {"s", Type::string}};
  const auto read = [&](RecordReader& reader, std::string_view record) -> std::string {
    try {
      const std::optional<Event> event = reader.read(record, 99);
      const core::FieldInfo& x = echo.inputs()[0].fields[0];
      return event ? std::to_string(event->time) + ":" + std::to_string(load<int>(event->fields, x.offset)) : "none";
    } catch (const InputError& error) {
      return error.what();
    }
  };
  RecordReader bare(echo.inputs(), "S", "topic", {});
  CHECK_HAS(read(bare, "what;"), "topic:1:1: error: field 'x' needs a number");
  CHECK(read(bare, "4,a\r\n") == "99:4");
  CHECK(read(bare, "{\n \"x\": 5\n}") == "99:5");
  CHECK(read(bare, R"({"ts":7,"x":6})") == "7:6");
  CHECK_HAS(read(bare, R"({"ts":8,"x":)"), "topic:5:13: error:");
  CHECK(read(bare, R"({"ts":3,"x":7})") == "3:7");
  CHECK_HAS(read(bare, "1,a\n2,b"), "a record is one row");
  CHECK(read(bare, " ") == "none");

  RecordReader headed(echo.inputs(), "S", "socket", {});
  CHECK(read(headed, "S;Time;X") == "none");
  CHECK(read(headed, "a;5;1") == "5:1");
  RecordReader log(echo.inputs(), "", "socket", {});
  CHECK(read(log, R"({"stream":"S","event":{"x":2}})") == "99:2");
}

TEST_CASE("a table needs no times") {
  Echo echo{{"ts", Type::int64}, {"s", Type::string}};
  echo.options.untimed = true;
  const std::string rows = R"(0:{"ts":1700000000,"s":"a"} 0:{"ts":2,"s":null} 0:{"ts":null,"s":""})";
  CHECK(echo("ts,s\n1700000000,a\n2,\n,\nnull,\"\"\n") == rows);
  CHECK(echo("{\"ts\":1700000000,\"s\":\"a\"}\n{\"ts\":2}\n{\"s\":\"\"}") == rows);
}

}  // namespace
}  // namespace eplc::host::test
