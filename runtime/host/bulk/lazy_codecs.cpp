#include "runtime/host/bulk/lazy_codecs.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace eplc::host::bulk {
namespace {

constexpr std::size_t kDeltaBlock = 64;
constexpr std::size_t kMostBitmaps = 16;

}  // namespace

bool encode_base_delta(Words words, Writer& out) {
  pack(words, out);
  return true;
}

void decode_offsets(Reader& in, std::size_t rows, Factors& out) {
  const Packed packed(in, rows);
  const auto [base, bits] = packed.range();
  if (bits >= 16 || std::size_t{2} << bits > rows) return packed.unpack(out.entries);
  // The offsets are so narrow that they serve as codes.
  out.distinct = std::size_t{1} << bits;
  std::iota(out.entries, out.entries + out.distinct, base);
  packed.unpack_offsets(out.codes, out.distinct);
}

bool encode_deltas(Words words, Writer& out) {
  out.signed_number(static_cast<std::int64_t>(words[0]));
  std::array<Word, kDeltaBlock> deltas;
  for (std::size_t first = 1; first < words.size; first += kDeltaBlock) {
    const std::size_t count = std::min(kDeltaBlock, words.size - first);
    for (std::size_t i = 0; i < count; ++i) deltas[i] = words.data[first + i] - words.data[first + i - 1];
    pack(view_of(deltas.data(), count), out);
  }
  return true;
}

void decode_deltas(Reader& in, std::size_t rows, Factors& out) {
  out.entries[0] = in.signed_number();
  for (std::size_t first = 1; first < rows; first += kDeltaBlock) {
    Packed(in, std::min(kDeltaBlock, rows - first)).unpack(out.entries + first);
  }
  std::partial_sum(out.entries, out.entries + rows, out.entries);
}

bool encode_runs(Words words, Writer& out) {
  std::array<Word, kMostPieceRows> values;
  std::array<Word, kMostPieceRows + 1> starts;
  std::size_t runs = 1;
  starts[0] = 0;
  for (std::uint32_t i = 1; i < words.size; ++i) {
    starts[runs] = i;
    runs += words[i] != words[i - 1] ? 1 : 0;
  }
  starts[runs] = words.size;
  for (std::size_t run = 0; run < runs; ++run) {
    values[run] = words[starts[run]];
    starts[run] = starts[run + 1] - starts[run];
  }
  out.number(runs - 1);
  pack(view_of(starts.data(), runs), out);
  pack(view_of(values.data(), runs), out);
  return true;
}

void decode_runs(Reader& in, std::size_t rows, Factors& out) {
  constexpr std::size_t kAtOnce = 8;
  out.distinct = in.number(rows - 1) + 1;
  Packed(in, out.distinct).unpack(out.entries);
  std::size_t row = 0;
  for (std::size_t run = 0; run < out.distinct; ++run) {
    const Word length = out.entries[run];
    expect(length <= rows - row);
    // Short runs overshoot, which costs less than a loop whose end cannot be predicted.
    std::size_t done = 0;
    for (; done < length && row + done + kAtOnce <= rows; done += kAtOnce)
      std::fill_n(out.codes + row + done, kAtOnce, run);
    for (; done < length; ++done) out.codes[row + done] = run;
    row += length;
  }
  expect(row == rows);
  Packed(in, out.distinct).unpack(out.entries);
}

bool encode_bitmaps(Words words, Writer& out) {
  std::array<Word, kMostBitmaps> values{words[0]};
  std::size_t distinct = 1;
  const std::size_t size = bytes_for(words.size);
  std::array<std::uint8_t, kMostPieceRows / 8> taken{};
  const std::size_t count_at = out.size();
  out.byte(0);
  for (std::uint32_t first = 1; first < words.size; ++first) {
    if (words[first] == words[0] || (taken[first / 8] >> first % 8 & 1) != 0) continue;
    if (distinct == kMostBitmaps) return false;
    const Word value = values[distinct++] = words[first];
    std::uint8_t* bitmap = out.zeros(size);
    for (std::size_t byte = first / 8; byte < size; ++byte) {
      unsigned bits = 0;
      for (std::size_t i = std::min<std::size_t>(8 * byte + 8, words.size); i-- > 8 * byte;)
        bits = 2 * bits + (words[i] == value ? 1 : 0);
      taken[byte] |= bitmap[byte] = bits;
    }
  }
  out.data()[count_at] = distinct - 1;
  pack(view_of(values.data(), distinct), out);
  return true;
}

void decode_bitmaps(Reader& in, std::size_t rows, Factors& out) {
  out.distinct = in.number(std::min(kMostBitmaps, rows) - 1) + 1;
  std::fill_n(out.codes, rows, 0);
  for (std::size_t code = 1; code < out.distinct; ++code) {
    const std::uint8_t* bitmap = in.bytes(bytes_for(rows));
    for (std::size_t first = 0; first < rows; first += 64) {
      Word bits = bits_at(bitmap, first) & ~Word{0} >> (64 - std::min<std::size_t>(64, rows - first));
      for (; bits != 0; bits &= bits - 1) out.codes[first + __builtin_ctzll(bits)] = code;
    }
  }
  Packed(in, out.distinct).unpack(out.entries);
}

}  // namespace eplc::host::bulk
