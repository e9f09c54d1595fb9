// The codes, and what the light and plain codecs make of hints.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "runtime/core/link/plain_column.h"
#include "runtime/core/row.h"

namespace eplc::core::link {
namespace {

template <bool Writes>
struct BitString {
  static constexpr bool kWrites = Writes;

  std::uint32_t bits(std::uint32_t value, unsigned count) {
    std::uint32_t result = 0;
    for (unsigned i = 0; i < count; ++i) {
      if (Writes) all.push_back((value >> i & 1) != 0);
      result |= static_cast<std::uint32_t>(all.at(at++)) << i;
    }
    return result;
  }
  std::uint32_t bits_inline(std::uint32_t value, unsigned count) { return bits(value, count); }
  unsigned unary(unsigned value, unsigned limit) {
    unsigned zeros = 0;
    while (zeros < limit && bits(zeros == value ? 1 : 0, 1) == 0) ++zeros;
    return zeros;
  }

  std::vector<bool>& all;
  std::size_t at = 0;
};

template <class Row>
struct Crossing {
  std::vector<Row> rows;
  double bits_per_row;
};

template <class Columns, class Row>
Crossing<Row> cross(const std::vector<Row>& rows) {
  std::vector<bool> bits;
  BitString<true> writer{bits};
  Channel<Columns> encoder;
  for (const Row& row : rows) {
    Record record(0);
    record.surprising = codec::code_flag(writer, encoder.surprised_by(row, record));
    encoder.write(writer, row, record);
  }
  BitString<false> reader{bits};
  Channel<Columns> decoder;
  std::vector<Row> got(rows.size());
  for (Row& row : got) {
    Record record(0, codec::code_flag(reader, false));
    decoder.read(reader, row, record);
  }
  CHECK(reader.at == bits.size());
  return {got, static_cast<double>(bits.size()) / static_cast<double>(rows.size())};
}

template <class T>
bool same_bits(T a, T b) {
  return __builtin_memcmp(&a, &b, sizeof a) == 0;
}

/// Gives the bits that a value takes.
template <class Coder, class T>
double cross_within(const std::vector<T>& values, double absolute = 0, double relative = 0) {
  std::vector<Single<Nullable<T>>> rows;
  for (const T value : values) rows.push_back({value});
  const auto [got, bits] = cross<Single<Coder>>(rows);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const long double sent = values[i];
    const T value = got[i].value.value;
    const bool lossy = absolute > 0 || relative > 0;
    CAPTURE(values[i]);
    REQUIRE(
        (same_bits(value, values[i]) || (lossy && std::abs(value - sent) <= absolute + (relative * std::abs(sent)))));
  }
  return bits;
}

/// A slow walk in hundredths, then the values that break things.
template <class T>
std::vector<T> temperatures() {
  using Limits = std::numeric_limits<T>;
  std::mt19937 random(1);
  std::vector<T> values;
  for (int i = 0, cents = 2000; i < 3000; ++i) values.push_back(T(cents += static_cast<int>(random() % 9) - 4) / 100);
  values.insert(values.end(), {0, T(0.005), T(1e30), Limits::quiet_NaN(), -T(0), Limits::infinity(), Limits::max(),
                               Limits::denorm_min(), Limits::lowest(), T(1) / 3, 20});
  return values;
}

constexpr Hint kHundredths{false, true, {1, 100}, -40, 85};
constexpr Hint kWithinTenth{false, true, Grid::within(0.1, false)};
constexpr Hint kWithinFive{false, true, Grid::within(5, true)};
constexpr Hint kWithinPercent{false, true, Grid::within_share(0.01)};
constexpr Hint kKey{true};

TEST_CASE("Elias codes and differences carry every length of word") {
  std::vector<std::uint64_t> words{0};
  for (unsigned length = 0; length < 64; ++length) words.insert(words.end(), {1ULL << length, ~0ULL >> length});
  const auto code_all = [&](auto& io) {
    codec::DeltaOfDelta<std::uint64_t> changes;
    codec::FloatXor<std::uint64_t> floats;
    for (const std::uint64_t word : words) {
      const std::uint64_t known = io.kWrites ? word : 12345;
      for (const std::uint64_t got :
           {codec::code_gamma(io, known), codec::code_delta(io, known), changes.code(io, known), floats.code(io, known),
            codec::code_rice(io, known, 7)}) {
        REQUIRE(got == word);
      }
    }
  };
  std::vector<bool> bits;
  BitString<true> writer{bits};
  code_all(writer);
  BitString<false> reader{bits};
  code_all(reader);
}

TEST_CASE_TEMPLATE("decimals are found, and are as cheap as with a declared scale", T, float, double) {
  CHECK(cross_within<Column<Nullable<T>>>(temperatures<T>()) < 5.5);
  CHECK(cross_within<Column<Nullable<T>, kHundredths>>(temperatures<T>()) < 5.5);
  CHECK(cross_within<PlainColumn<Nullable<T>, kHundredths>>(temperatures<T>()) < 15.2);
}

TEST_CASE_TEMPLATE("a bound holds for every floating value", T, float, double) {
  CHECK(cross_within<Column<Nullable<T>, kWithinTenth>>(temperatures<T>(), 0.1) < 2.6);
  CHECK(cross_within<Column<Nullable<T>, kWithinPercent>>(temperatures<T>(), 0, 0.01) < 2.6);
  cross_within<PlainColumn<Nullable<T>, kWithinTenth>>(temperatures<T>(), 0.1);
}

TEST_CASE_TEMPLATE("a bound holds for every integer", T, std::int8_t, std::int16_t, std::int32_t, std::int64_t) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  for (int i = 0; i < 100; ++i) values.insert(values.end(), {T(Limits::min() + i), T(Limits::max() - i)});
  for (int i = -1500; i < 1500; ++i) values.push_back(static_cast<T>(i));
  cross_within<Column<Nullable<T>, kWithinFive>>(values, 5);
  cross_within<Column<Nullable<T>, kWithinPercent>>(values, 0, 0.01);
  cross_within<PlainColumn<Nullable<T>, kWithinFive>>(values, 5);
}

TEST_CASE_TEMPLATE("a second link adds no error", T, std::int32_t, float, double) {
  std::mt19937 random(2);
  for (const Grid grid :
       {Grid::within(7.5, std::is_integral_v<T>), Grid::within_share(0.01), Grid::within_share(1e-6)}) {
    for (int i = 0; i < 3000; ++i) {
      const T value = static_cast<T>(static_cast<int>(random()) >> random() % 31) / 3;
      std::int32_t cell = 0;
      if (!grid.find(value, cell)) continue;
      const T once = grid.at<T>(cell);
      REQUIRE((!grid.find(once, cell) || grid.at<T>(cell) == once));
    }
  }
}

template <class Key, class Value>
struct Reading {
  Key plug;
  Value load;
  template <class F, class... R>
  static void fields(F&& f, R&... r) {
    (f(r.plug...), f(r.load...));
  }
};

TEST_CASE("a column is predicted from the last row of its key") {
  std::mt19937 random(3);
  std::vector<int> loads{100, 90000, 5000, 700000, 31, 44444};
  std::vector<Reading<Int, Int>> rows;
  for (int i = 0; i < 3000; ++i) {
    const int plug = static_cast<int>(random() % loads.size());
    rows.push_back({plug, loads[plug] += static_cast<int>(random() % 3)});
  }
  const auto keyed = cross<Reading<Column<Int, kKey>, Column<Int, kNoHint, true>>>(rows);
  CHECK(std::equal(rows.begin(), rows.end(), keyed.rows.begin(), same_row<Reading<Int, Int>>));
  CHECK(keyed.bits_per_row < 0.5 * cross<Reading<Column<Int>, Column<Int>>>(rows).bits_per_row);
}

}  // namespace
}  // namespace eplc::core::link
