// Packed files, and through them the strong codec.
#include "runtime/host/pack/pack.h"

#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <sstream>

#include "runtime/host/pack/size_codec.h"
#include "runtime/host/pack/unpack.h"
#include "runtime/host/text/text_buffer.h"
#include "tests/unit/bulk/random_table.h"

namespace eplc::host::pack {
namespace {

template <class Result>
auto reading(const std::string& bytes) {
  return [&bytes, at = std::size_t{0}](Result* to, std::size_t most) mutable {
    const std::size_t size = bytes.copy(static_cast<char*>(to), most, at);
    at += size;
    return size;
  };
}

Write appending(std::string& to) {
  return [&to](const void* bytes, std::size_t size) { to.append(static_cast<const char*>(bytes), size); };
}

std::string packed(const std::string& csv, const char* columns, Options options = {}) {
  options.layout.columns = parse_columns(columns);
  std::string file;
  pack(TextFile("test.csv", reading<char>(csv)), options, appending(file));
  return file;
}

std::string unpacked(const std::string& file) {
  std::string csv;
  unpack(reading<void>(file), 1, appending(csv));
  return csv;
}

template <class T>
std::string text_of(T value) {
  TextBuffer text;
  text.put_floating(value);
  return std::string(text.text());
}

template <class Make>
std::string csv_of(const std::string& header, int rows, Make make) {
  std::string csv = header + '\n';
  for (int row = 0; row < rows; ++row) csv += make(row) + '\n';
  return csv;
}

template <class Make>
double bits_per_row(const char* columns, const char* header, Make make) {
  constexpr int kRows = 12000;
  const std::string csv = csv_of(header, kRows, make);
  const std::string file = packed(csv, columns);
  REQUIRE(unpacked(file) == csv);
  return 8.0 * static_cast<double>(file.size()) / kRows;
}

std::vector<double> numbers_in(const std::string& csv) {
  std::vector<double> numbers;
  std::istringstream lines(csv.substr(csv.find('\n') + 1));
  for (std::string line; std::getline(lines, line);) numbers.push_back(std::strtod(line.c_str(), nullptr));
  return numbers;
}

TEST_CASE("the strong codec carries every type to the bit, from frame to frame") {
  Columns columns;
  for (const core::FieldType type : test::kEveryType) columns.push_back({"", type});
  for (int first = 0; first < test::kHabits; ++first) {
    const auto encoder = make_size_encoder(columns);
    const auto decoder = make_size_decoder(columns);
    int habit = first;
    for (const std::uint32_t rows : {1, 2, 200, 900, 3}) {
      const test::RandomTable table(test::kEveryType, rows, test::Habit(habit % test::kHabits), first % 2 == 0, habit);
      bool equal = false;
      encoder->encode({rows, table.columns()}, [&](Frame frame, std::uint32_t count) {
        decoder->decode(frame, count, [&](const Table& got) { equal = table.equals(got.columns); });
      });
      REQUIRE(equal);
      habit += rows > 100 ? 4 : 0;
    }
  }
}

TEST_CASE_TEMPLATE("keys are found without being declared, also behind their measurements", T, double, int) {
  std::mt19937 random(1);
  std::vector<int> loads(200);
  for (int& load : loads) load = static_cast<int>(random() % 1000000);
  const std::string columns = std::string(sizeof(T) == 8 ? "load double" : "load int") + ", house short, plug string";
  const double bits = bits_per_row(columns.c_str(), "load,house,plug", [&](int) {
    const auto key = random() % loads.size();
    loads[key] += static_cast<int>(random() % 4);
    return (sizeof(T) == 8 ? text_of(loads[key] / 1000.0) : std::to_string(loads[key])) + ',' +
           std::to_string(key / 10) + ",plug-" + std::to_string(key % 10);
  });
  CHECK(bits < std::log2(200) + 2 + 2.5);
}

TEST_CASE("a converter's steps are found behind other units") {
  std::mt19937 random(2);
  int count = 0;
  const auto next = [&] { return count += static_cast<int>(random() % 17) - 8 - (count / 100); };
  const double plain = bits_per_row("v int", "v", [&](int) { return std::to_string(next()); });
  CHECK(bits_per_row("v long", "v", [&](int) { return std::to_string(1000 * next() + 7); }) < plain + 0.2);
  CHECK(bits_per_row("v double", "v", [&](int) { return text_of(next() * 1.15078); }) < plain + 0.5);
  CHECK(bits_per_row("v float", "v", [&](int) { return text_of(next() * 0.0023942F); }) < plain + 0.5);
  CHECK(bits_per_row("v double", "v", [&](int) { return text_of(next() * 0.0023942F); }) < plain + 0.5);
}

TEST_CASE("noise hardly grows") {
  std::mt19937_64 random(3);
  CHECK(bits_per_row("a short, b long", "a,b", [&](int) {
          return std::to_string(static_cast<std::int16_t>(random())) + ',' +
                 std::to_string(static_cast<long>(random()));
        }) < 80 * 1.03);
}

TEST_CASE("a bound holds for every value under both goals, and a smooth curve is drawn as lines") {
  const std::string curve = csv_of("v", 4000, [](int row) { return text_of(50 * std::sin(row / 2500.0)); });
  const std::string odd = curve + "0\n0.005\n1e30\n-1e-300\nNaN\nInfinity\n";
  for (const Goal goal : {Goal::size, Goal::speed}) {
    for (const char* bound : {"0.01", "1e-20", "2%"}) {
      Options options{{goal}, 1000, {parse_bound(bound)}};
      const std::vector<double> sent = numbers_in(odd);
      const std::vector<double> got = numbers_in(unpacked(packed(odd, "v double", options)));
      REQUIRE(got.size() == sent.size());
      for (std::size_t i = 0; i < sent.size(); ++i) {
        const double most = options.bounds[0].amount * (options.bounds[0].is_share ? std::abs(sent[i]) : 1);
        REQUIRE((std::isfinite(sent[i]) ? std::abs(got[i] - sent[i]) <= most : text_of(got[i]) == text_of(sent[i])));
      }
    }
  }
  const auto size = [&](std::uint64_t rows) { return packed(curve, "v double", {{}, rows, {{"", 0.01}}}).size(); };
  CHECK(2 * size(4000) < size(255));
}

TEST_CASE("every cut and every wrong bit is refused, and what was printed before is right") {
  const std::string csv = csv_of("a,b", 40, [](int row) { return std::to_string(row * row) + ",x"; });
  const std::string file = packed(csv, "a int, b string", {{Goal::speed}, 16});
  const auto is_refused = [&](const std::string& damaged) {
    std::string printed;
    CHECK_THROWS_AS(unpack(reading<void>(damaged), 1, appending(printed)), Error);
    CHECK(csv.starts_with(printed));
  };
  for (std::size_t at = 0; at < file.size(); ++at) {
    std::string damaged = file;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
    is_refused(damaged);
    is_refused(file.substr(0, at));
  }
  is_refused(file + '\0');
  CHECK(unpacked(file) == csv);
}

}  // namespace
}  // namespace eplc::host::pack
