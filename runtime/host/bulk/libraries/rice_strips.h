// The kernels of the Rice codec. Highway includes this file once for each instruction set.
#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "runtime/host/bulk/bytes.h"

HWY_BEFORE_NAMESPACE();
// NOLINTBEGIN(misc-definitions-in-headers): one source includes it.
namespace eplc::host::bulk::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using std::size_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr size_t kBlock = 32;
constexpr size_t kStrip = 1024;
/// Four low parts fit a field of 56 bits. A high part has 3 bits, so that no byte of unary codes is empty.
constexpr unsigned kMostLowBits = 14;
constexpr unsigned kHighBits = 3;

constexpr hn::CappedTag<uint16_t, kBlock> d16;
constexpr hn::Repartition<uint8_t, decltype(d16)> d8;
constexpr hn::Repartition<uint32_t, decltype(d16)> d32;
constexpr hn::Repartition<uint64_t, decltype(d16)> d64;
constexpr hn::RebindToSigned<decltype(d16)> signed16;
constexpr hn::Rebind<uint8_t, decltype(d16)> narrow8;
constexpr size_t kLanes = hn::MaxLanes(d16);
using Shorts = hn::Vec<decltype(d16)>;

struct Strip {
  /// In whole blocks.
  size_t size;
  /// The values, after the last two of the strip before.
  alignas(64) uint16_t room[kBlock + kStrip];
  alignas(64) uint16_t residuals[2][kStrip];
  /// Four low parts in each.
  alignas(64) uint64_t fields[kStrip / 4];
  alignas(64) uint8_t highs[kStrip + 64];
  uint8_t low_bits[kStrip / kBlock];

  uint16_t* values() { return room + kBlock; }
  size_t blocks() const { return size / kBlock; }
  void keep_history() { std::copy_n(values() + size - 2, 2, values() - 2); }
};

HWY_INLINE Shorts zigzag(Shorts v) {
  return hn::Xor(hn::Add(v, v), hn::BitCast(d16, hn::ShiftRight<15>(hn::BitCast(signed16, v))));
}

HWY_INLINE Shorts unzigzag(Shorts v) {
  return hn::Xor(hn::ShiftRight<1>(v), hn::Sub(hn::Zero(d16), hn::And(v, hn::Set(d16, 1))));
}

/// Gives the order, 1 or 2, whose differences are smaller.
unsigned find_residuals(Strip& strip) {
  auto excess = hn::Zero(d32);
  const auto odd_lanes = [](Shorts v) HWY_ATTR { return hn::ShiftRight<16>(hn::BitCast(d32, v)); };
  for (size_t i = 0; i < strip.size; i += kLanes) {
    const uint16_t* at = strip.values() + i;
    const Shorts last = hn::LoadU(d16, at - 1);
    const Shorts change = hn::Sub(hn::Load(d16, at), last);
    const Shorts first = zigzag(change);
    const Shorts second = zigzag(hn::Sub(change, hn::Sub(last, hn::LoadU(d16, at - 2))));
    hn::Store(first, d16, strip.residuals[0] + i);
    hn::Store(second, d16, strip.residuals[1] + i);
    excess = hn::Add(excess, hn::Sub(odd_lanes(second), odd_lanes(first)));
  }
  return static_cast<std::int32_t>(hn::GetLane(hn::SumOfLanes(d32, excess))) < 0 ? 2 : 1;
}

HWY_INLINE unsigned low_bits_for(const uint16_t* block) {
  auto sums = hn::Zero(d32);
  auto greatest = hn::Zero(d32);
  for (size_t i = 0; i < kBlock; i += kLanes) {
    const auto pairs = hn::BitCast(d32, hn::Load(d16, block + i));
    sums = hn::Add(sums, hn::Add(hn::ShiftRight<16>(pairs), hn::And(pairs, hn::Set(d32, 0xFFFF))));
    greatest = hn::Or(greatest, hn::Or(pairs, hn::ShiftLeft<16>(pairs)));
  }
  const uint32_t mean = hn::GetLane(hn::SumOfLanes(d32, sums)) / kBlock;
  const uint32_t outlier = hn::GetLane(hn::MaxOfLanes(d32, greatest)) >> (16 + kHighBits - 1);
  return std::min<unsigned>(31 - __builtin_clz(mean | outlier | 1), kMostLowBits);
}

/// In each lane, moves the upper half down to `bits` above the lower one.
template <int Half, class D, class V>
HWY_INLINE V close_up(D d, V v, unsigned bits) {
  return hn::Or(hn::And(v, hn::Set(d, (uint64_t{1} << Half) - 1)), hn::ShiftLeftSame(hn::ShiftRight<Half>(v), bits));
}

void split(Strip& strip, const uint16_t* residuals) {
  for (size_t block = 0; block < strip.blocks(); ++block)
    strip.low_bits[block] = low_bits_for(residuals + (block * kBlock));
  for (size_t i = 0, size = strip.size; i < size; i += kLanes) {
    const unsigned bits = strip.low_bits[i / kBlock];
    const Shorts v = hn::Load(d16, residuals + i);
    const auto pairs = close_up<16>(d32, hn::BitCast(d32, hn::And(v, hn::Set(d16, (1U << bits) - 1))), bits);
    hn::Store(close_up<32>(d64, hn::BitCast(d64, pairs), 2 * bits), d64, strip.fields + (i / 4));
    hn::StoreU(hn::DemoteTo(narrow8, hn::BitCast(signed16, hn::ShiftRightSame(v, bits))), narrow8, strip.highs + i);
  }
}

/// Two fields make a whole number of bytes.
uint8_t* write_lows(const Strip& strip, uint8_t* to) {
  for (size_t block = 0, blocks = strip.blocks(); block < blocks; ++block) {
    const unsigned bits = strip.low_bits[block];
    const uint64_t* field = strip.fields + (block * kBlock / 4);
    for (size_t i = 0; i < kBlock / 4; i += 2, to += bits) {
      const uint64_t first = field[i];
      const uint64_t second = (first >> (bits / 2 * 8)) | field[i + 1] << (bits % 2 * 4);
      std::memcpy(to, &first, 8);
      std::memcpy(to + (bits / 2), &second, 8);
    }
  }
  return to;
}

/// Makes the unary codes of eight high parts in each field.
void find_unary_codes(Strip& strip) {
  const auto one = hn::Set(d32, 1);
  const auto byte = hn::Set(d32, 0xFF);
  for (size_t i = 0, size = strip.size; i < size; i += 2 * kLanes) {
    auto places = hn::Add(hn::BitCast(d32, hn::Load(d8, strip.highs + i)), hn::Set(d32, 0x01010100));
    places = hn::Add(places, hn::ShiftLeft<8>(places));
    places = hn::Add(places, hn::ShiftLeft<16>(places));
    const auto last = hn::ShiftRight<24>(places);
    const auto codes =
        hn::BitCast(d64, hn::Or(hn::Or(one << hn::And(places, byte), one << hn::And(hn::ShiftRight<8>(places), byte)),
                                hn::Or(one << hn::And(hn::ShiftRight<16>(places), byte), one << last)));
    const auto lower = hn::Set(d64, 0xFFFFFFFF);
    const auto length = hn::And(hn::BitCast(d64, hn::Add(last, one)), lower);
    hn::Store(hn::Or(hn::And(codes, lower), hn::ShiftRight<32>(codes) << length), d64, strip.fields + (i / 8));
  }
}

uint8_t* write_highs(Strip& strip, uint8_t* to) {
  std::fill_n(strip.highs + strip.size, kBlock, 0);
  find_unary_codes(strip);
  BitPacker packer(to);
  for (size_t i = 0, count = strip.size / 8; i < count; ++i) {
    uint64_t codes = strip.fields[i];
    if (HWY_UNLIKELY(codes >> 56 != 0)) {
      packer.put(codes & 0xFF, 8);
      codes >>= 8;
    }
    packer.put(codes, 64 - __builtin_clzll(codes));
  }
  return packer.end();
}

void encode_strips(const uint16_t* values, size_t count, Writer& out) {
  Strip strip;
  std::fill_n(strip.values() - 2, 2, values[0]);
  out.bytes(values, sizeof *values);
  for (size_t first = 0; first < count; first += kStrip, strip.keep_history()) {
    const size_t given = std::min(kStrip, count - first);
    strip.size = (given + kBlock - 1) / kBlock * kBlock;
    std::copy_n(values + first, given, strip.values());
    std::fill(strip.values() + given, strip.values() + strip.size, values[first + given - 1]);
    const unsigned order = find_residuals(strip);
    split(strip, strip.residuals[order - 1]);
    uint8_t* const start = out.room(3 * kStrip);
    uint8_t* to = start;
    *to++ = order;
    for (size_t block = 0, blocks = strip.blocks(); block < blocks; block += 2) {
      *to++ = strip.low_bits[block] | (block + 1 < blocks ? strip.low_bits[block + 1] << 4 : 0);
    }
    out.advance(write_highs(strip, write_lows(strip, to)) - start);
  }
}

/// Gives the low parts, with a vector's worth of bytes after them.
const uint8_t* read_lows(Strip& strip, Reader& in) {
  const size_t blocks = strip.blocks();
  const uint8_t* nibbles = in.bytes((blocks + 1) / 2);
  size_t size = 0;
  for (size_t block = 0; block < blocks; ++block) {
    strip.low_bits[block] = nibbles[block / 2] >> (block % 2 * 4) & 15;
    size += strip.low_bits[block] * kBlock / 8;
  }
  const uint8_t* lows = in.bytes(size);
  if (in.rest().size >= 2 * kLanes) return lows;
  return static_cast<const uint8_t*>(std::memcpy(strip.residuals, lows, size));
}

/// What each byte of unary codes holds.
struct UnaryTable {
  /// A byte for the zeros before each one.
  uint64_t highs[256];
  uint8_t ones[256];
  uint8_t last_zeros[256];
};

constexpr UnaryTable kUnary = [] {
  UnaryTable table{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table.highs[byte] |= uint64_t{table.last_zeros[byte]} << 8 * table.ones[byte]++;
      table.last_zeros[byte] = (byte >> bit & 1) != 0 ? 0 : table.last_zeros[byte] + 1;
    }
  }
  return table;
}();

void read_highs(Strip& strip, Reader& in) {
  const ByteView codes = in.rest();
  const uint8_t* from = codes.begin();
  uint8_t* to = strip.highs;
  const uint8_t* const end = to + strip.size;
  uint64_t zeros = 0;
  const auto take_byte = [&] {
    const unsigned byte = *from++;
    const uint64_t highs = kUnary.highs[byte] + zeros;
    std::memcpy(to, &highs, sizeof highs);
    to += kUnary.ones[byte];
    zeros = kUnary.last_zeros[byte];
  };
  while (end - to >= 32 && codes.end() - from >= 4) {
    for (int i = 0; i < 4; ++i) take_byte();
  }
  while (to < end && from < codes.end()) take_byte();
  expect(to == end);
  in.bytes(from - codes.begin());
}

/// Each 32-bit lane finds its two values in two words of the bytes.
HWY_INLINE Shorts unpack_lows(const uint8_t* from, unsigned bits) {
  const auto words = hn::BitCast(d32, hn::LoadU(d8, from));
  const auto places = hn::BitCast(d32, hn::Mul(hn::BitCast(d16, hn::Iota(d32, 0)), hn::Set(d16, 2 * bits)));
  const auto word = hn::ShiftRight<5>(places);
  const auto skipped = hn::And(places, hn::Set(d32, 31));
  const auto first = hn::TableLookupLanes(words, hn::IndicesFromVec(d32, word));
  const auto second = hn::TableLookupLanes(words, hn::IndicesFromVec(d32, hn::Add(word, hn::Set(d32, 1))));
  const auto pairs = hn::Or(first >> skipped, hn::Add(second, second) << hn::Xor(skipped, hn::Set(d32, 31)));
  const Shorts both = hn::OddEven(hn::BitCast(d16, hn::ShiftLeftSame(pairs, 16 - bits)), hn::BitCast(d16, pairs));
  return hn::And(both, hn::Set(d16, (1U << bits) - 1));
}

void join(Strip& strip, const uint8_t* lows) {
  for (size_t i = 0, size = strip.size; i < size; i += kLanes) {
    const unsigned bits = strip.low_bits[i / kBlock];
    const Shorts highs = hn::ShiftLeftSame(hn::PromoteTo(d16, hn::LoadU(narrow8, strip.highs + i)), bits);
    hn::Store(unzigzag(hn::Or(unpack_lows(lows, bits), highs)), d16, strip.values() + i);
    lows += kLanes / 8 * bits;
  }
}

HWY_INLINE Shorts pick_pairs(Shorts v, hn::Vec<decltype(d32)> pairs) {
  return hn::BitCast(d16, hn::TableLookupLanes(hn::BitCast(d32, v), hn::IndicesFromVec(d32, pairs)));
}

/// Running sums: within each eight lanes first, since no shift crosses them. In one loop with `join`, the chain of
/// dependent instructions would be too long for the processor to overlap its turns.
void accumulate(const uint16_t* from, size_t size, uint16_t start, uint16_t* to) {
  Shorts sum = hn::Set(d16, start);
  for (size_t i = 0; i < size; i += kLanes) {
    Shorts v = hn::Load(d16, from + i);
    v = hn::Add(v, hn::ShiftLeftLanes<1>(d16, v));
    v = hn::Add(v, hn::ShiftLeftLanes<2>(d16, v));
    v = hn::Add(v, hn::ShiftLeftLanes<4>(d16, v));
    Shorts totals = hn::Broadcast<7>(v);
    v = hn::Sub(v, totals);
    for (uint32_t pairs = 4; pairs < kLanes / 2; pairs *= 2) {
      const Shorts moved = pick_pairs(totals, hn::And(hn::Iota(d32, 0 - pairs), hn::Set(d32, (kLanes / 2) - 1)));
      totals = hn::Add(totals, hn::BitCast(d16, hn::IfThenZeroElse(hn::FirstN(d32, pairs), hn::BitCast(d32, moved))));
    }
    hn::StoreU(hn::Add(hn::Add(v, totals), sum), d16, to + i);
    sum = hn::Add(sum, pick_pairs(totals, hn::Set(d32, (kLanes / 2) - 1)));
  }
}

void decode_strips(Reader& in, size_t count, uint16_t* values) {
  Strip strip;
  std::array<uint16_t, 2> start{};
  std::memcpy(start.data(), in.bytes(sizeof *values), sizeof *values);
  start[1] = start[0];
  for (size_t first = 0; first < count; first += kStrip) {
    const size_t wanted = std::min(kStrip, count - first);
    strip.size = (wanted + kBlock - 1) / kBlock * kBlock;
    const unsigned order = in.byte();
    const uint8_t* lows = read_lows(strip, in);
    read_highs(strip, in);
    join(strip, lows);
    const uint16_t* before = first > 0 ? values + first - 2 : start.data();
    if (order == 2) accumulate(strip.values(), strip.size, before[1] - before[0], strip.values());
    uint16_t* to = wanted == strip.size ? values + first : strip.values();
    accumulate(strip.values(), strip.size, before[1], to);
    if (wanted < strip.size) std::copy_n(to, wanted, values + first);
  }
}

}  // namespace eplc::host::bulk::HWY_NAMESPACE
// NOLINTEND(misc-definitions-in-headers)
HWY_AFTER_NAMESPACE();
