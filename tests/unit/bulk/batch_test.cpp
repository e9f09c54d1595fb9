#include <doctest/doctest.h>

#include <algorithm>

#include "runtime/host/bulk/libraries/rice_codec.h"
#include "runtime/host/bulk/libraries/rice_kernels.h"
#include "runtime/host/bulk/piece_decoder.h"
#include "runtime/host/bulk/speed_codec.h"
#include "tests/unit/bulk/random_table.h"

namespace eplc::test {
namespace {

using namespace host::bulk;
using core::FieldType;
using Bytes = std::vector<std::uint8_t>;

Bytes encoded(const Types& types, const RandomTable& table, std::size_t rows, Options options,
              const host::adaptive::Conditions& conditions = {}) {
  options.codecs = all_codecs();
  Writer out;
  BatchEncoder(types, options).encode(rows, table.columns(), conditions, out);
  return {out.view().begin(), out.view().end()};
}

bool comes_back(const Types& types, const RandomTable& table, std::size_t rows, const Bytes& bytes,
                unsigned threads = 1) {
  bool same = false;
  make_speed_decoder(types, threads)
      ->decode(view_of(bytes.data(), bytes.size()), rows,
               [&](const host::pack::Table& decoded) { same = table.equals(decoded.columns); });
  return same;
}

Options fixed(const Codec* codec) {
  Options options;
  options.fixed = codec;
  return options;
}

/// Four cores that the test machine need not have.
const host::parallel::Machine kFourCores{{{{0, 1, 2, 3}, {{}}}}, 8 << 10};

Options shared(Sharing sharing, std::size_t threads) {
  Options options = fixed(&standard_codec(CodecId::dictionary));
  options.sharing = sharing;
  options.resources = {threads, host::parallel::Scaling::none, &kFourCores};
  return options;
}

TEST_CASE("every codec gives back every type, with nulls, NaN and -0") {
  std::uint64_t seed = 0;
  for (int habit = 0; habit < kHabits; ++habit) {
    for (const std::size_t rows : {0, 1, 33, 2111}) {
      ++seed;
      const RandomTable table(kEveryType, rows, static_cast<Habit>(habit), seed % 3 == 0, seed);
      CHECK(comes_back(kEveryType, table, rows, encoded(kEveryType, table, rows, {})));
      for (const Codec* codec : all_codecs()) {
        INFO(std::string(codec->name), ", habit ", habit, ", rows ", rows);
        CHECK(comes_back(kEveryType, table, rows, encoded(kEveryType, table, rows, fixed(codec))));
      }
    }
  }
}

TEST_CASE("each instruction set writes and reads the same Rice codes, for signals of every length and width") {
  for (std::size_t rows = 1; rows < 5000; rows += rows / 3 + 1) {
    for (const Habit habit : {Habit::ramp, Habit::walk, Habit::spikes, Habit::noise}) {
      const RandomTable table({FieldType::int16}, rows, habit, false, rows);
      const auto* values = static_cast<const std::uint16_t*>(table.columns()[0].values);
      Writer expected;
      rice_codec().encode_raw(values, {rows, 2}, expected);
      for (const RiceKernels& kernels : rice_kernels()) {
        Writer out;
        kernels.encode(values, rows, out);
        CHECK(std::ranges::equal(out.view(), expected.view()));
        Reader in(out.view());
        std::vector<std::uint16_t> decoded(rows);
        kernels.decode(in, rows, decoded.data());
        CHECK(std::equal(decoded.begin(), decoded.end(), values));
      }
    }
  }
}

TEST_CASE("the cost model gives each habit a codec that suits it") {
  constexpr std::size_t kRows = 8192;
  const Types longs{FieldType::int64};
  const auto choice = [&](Habit habit, double bytes_per_s, bool eager = false) {
    BatchEncoder encoder(longs, {});
    host::adaptive::Conditions conditions{bytes_per_s};
    conditions.eager = eager;
    Writer out;
    encoder.encode(kRows, RandomTable(longs, kRows, habit, false, 1).columns(), conditions, out);
    return std::string(encoder.selector().codec(0).name);
  };
  CHECK(choice(Habit::runs, 12e6) == "run-length");
  CHECK(choice(Habit::few, 12e6) == "dictionary");
  CHECK(choice(Habit::narrow, 12e6) == "base-delta");
  CHECK(choice(Habit::ramp, 12e6) == "delta");
  CHECK(choice(Habit::noise, 12e6) == "none");
  CHECK(choice(Habit::narrow, 12e6, true) == "null-suppression");
  CHECK(choice(Habit::few, 1e11) == "none");
}

TEST_CASE("the choice follows a shift in the data within two batches") {
  constexpr std::size_t kRows = 4096;
  const Types longs{FieldType::int64};
  BatchEncoder encoder(longs, {});
  host::adaptive::Conditions conditions{12e6};
  conditions.trial_share = 1e-9;
  Writer out;
  const auto after = [&](Habit habit) {
    for (int batch = 0; batch < 2; ++batch)
      encoder.encode(kRows, RandomTable(longs, kRows, habit, false, batch).columns(), conditions, out);
    return encoder.selector().codec(0).id;
  };
  CHECK(after(Habit::ramp) == CodecId::delta);
  CHECK(after(Habit::few) == CodecId::dictionary);
  CHECK(after(Habit::noise) == CodecId::none);
  conditions.bytes_per_s = 1e6;
  CHECK(after(Habit::runs) == CodecId::run_length);
}

TEST_CASE("every way of sharing decodes, also when a dictionary fills up") {
  constexpr std::size_t kRows = 40000;
  const Types types{FieldType::int32, FieldType::float64};
  for (const Habit habit : {Habit::runs, Habit::spikes, Habit::ramp}) {
    const RandomTable table(types, kRows, habit, false, 5);
    for (const Sharing sharing : {Sharing::none, Sharing::neighbours, Sharing::lock, Sharing::transactional}) {
      CHECK(comes_back(types, table, kRows, encoded(types, table, kRows, shared(sharing, 4)), 2));
    }
    CHECK(encoded(types, table, kRows, shared(Sharing::transactional, 4)) ==
          encoded(types, table, kRows, shared(Sharing::transactional, 1)));
  }
}

TEST_CASE("a worker finds its neighbour's entries, unless nothing is shared") {
  const std::vector<Word> words{7, 8, 9, 7};
  for (const Sharing sharing : {Sharing::none, Sharing::neighbours, Sharing::lock, Sharing::transactional}) {
    Dictionaries dictionaries;
    dictionaries.begin(sharing, 4, 100);
    std::vector<std::size_t> fresh;
    for (const std::size_t worker : {0, 2, 1}) {
      Lookup lookup;
      std::array<Code, 4> codes{};
      REQUIRE(dictionaries.look_up(view_of(words.data(), words.size()), fresh.size(), worker, codes.data(), lookup));
      fresh.push_back(lookup.fresh.size);
    }
    const bool is_global = sharing == Sharing::lock || sharing == Sharing::transactional;
    CHECK(fresh == std::vector<std::size_t>{3, is_global ? 0U : 3U, sharing == Sharing::none ? 3U : 0U});
  }
}

TEST_CASE("narrowed, dictionary, run-length and bitmap pieces stay factored") {
  constexpr std::size_t kRows = 1024;
  const Types doubles{FieldType::float64};
  for (const auto& [id, habit] :
       {std::pair(CodecId::base_delta, Habit::narrow), std::pair(CodecId::dictionary, Habit::few),
        std::pair(CodecId::run_length, Habit::runs), std::pair(CodecId::bitmap, Habit::few)}) {
    const RandomTable table(doubles, kRows, habit, false, 3);
    const Bytes bytes = encoded(doubles, table, kRows, fixed(&standard_codec(id)));
    BatchReader batch(doubles, standard_codecs());
    batch.open(view_of(bytes.data(), bytes.size()));
    PieceDecoder decoder;
    const Coded coded = decoder.factor(batch, batch.piece(0, 0));
    CHECK(coded.entry_count <= 128);
    CHECK(coded.at<core::Double>(500).value == static_cast<const double*>(table.columns()[0].values)[500]);
  }
}

TEST_CASE("a cut batch is refused, and a damaged one gives values or an error") {
  constexpr std::size_t kRows = 300;
  std::mt19937 random(1);
  for (const Codec* codec : all_codecs()) {
    const RandomTable table(kEveryType, kRows, Habit::few, true, 9);
    const Bytes whole = encoded(kEveryType, table, kRows, fixed(codec));
    int refused = 0;
    for (int attempt = 0; attempt < 40; ++attempt) {
      CHECK_THROWS_AS(comes_back(kEveryType, table, kRows, {whole.begin(), whole.begin() + random() % whole.size()}),
                      Damaged);
      Bytes damaged = whole;
      damaged[attempt % 2 == 0 ? attempt / 2 : random() % whole.size()] ^= 1 << random() % 8;
      try {
        comes_back(kEveryType, table, kRows, damaged);
      } catch (const Damaged&) {
        ++refused;
      }
    }
    CHECK(refused > 0);
  }
}

}  // namespace
}  // namespace eplc::test
