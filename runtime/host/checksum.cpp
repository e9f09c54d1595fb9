#include "runtime/host/checksum.h"

#include <array>

#include "runtime/host/event.h"

#if defined(__aarch64__)
#include <arm_acle.h>
#include <sys/auxv.h>
#endif

namespace eplc::host {
namespace {

using CrcTable = std::array<std::uint32_t, 256>;

/// What becomes of each value of byte `place` of the register after `zeros` zero bytes.
constexpr CrcTable crc_table(int place, std::size_t zeros) {
  CrcTable table{};
  for (std::uint32_t bit = 1; bit < 256; bit <<= 1) {
    std::uint32_t crc = bit << (8 * place);
    for (std::size_t i = 0; i < 8 * zeros; ++i) crc = crc >> 1 ^ ((crc & 1) != 0 ? 0x82F63B78 : 0);
    for (std::uint32_t lower = 0; lower < bit; ++lower) table[bit + lower] = crc ^ table[lower];
  }
  return table;
}

std::uint32_t crc_of_bytes(std::uint32_t crc, const std::uint8_t* bytes, std::size_t size) {
  static constexpr CrcTable kTable = crc_table(0, 1);
  for (std::size_t i = 0; i < size; ++i) crc = crc >> 8 ^ kTable[(crc ^ bytes[i]) & 0xFF];
  return crc;
}

#if defined(__x86_64__)
#define EPLC_CRC_TARGET __attribute__((target("sse4.2")))
#define EPLC_CRC_WORD __builtin_ia32_crc32di
bool has_crc_instruction() { return __builtin_cpu_supports("sse4.2"); }
#elif defined(__aarch64__)
#define EPLC_CRC_TARGET __attribute__((target("+crc")))
#define EPLC_CRC_WORD __crc32cd
bool has_crc_instruction() { return (getauxval(AT_HWCAP) & HWCAP_CRC32) != 0; }
#endif

#ifdef EPLC_CRC_WORD
constexpr std::size_t kCrcLane = 256;

std::uint32_t past_lane(std::uint32_t crc) {
  static constexpr CrcTable kTables[] = {crc_table(0, kCrcLane), crc_table(1, kCrcLane), crc_table(2, kCrcLane),
                                         crc_table(3, kCrcLane)};
  return kTables[0][crc & 0xFF] ^ kTables[1][crc >> 8 & 0xFF] ^ kTables[2][crc >> 16 & 0xFF] ^ kTables[3][crc >> 24];
}

/// The instruction takes three cycles and can start in each, so three lanes run side by side.
EPLC_CRC_TARGET std::uint32_t crc_of_words(std::uint32_t crc, const std::uint8_t* bytes, std::size_t size) {
  for (; size >= 3 * kCrcLane; bytes += 3 * kCrcLane, size -= 3 * kCrcLane) {
    std::uint32_t second = 0;
    std::uint32_t third = 0;
    for (std::size_t at = 0; at < kCrcLane; at += 8) {
      crc = EPLC_CRC_WORD(crc, load<std::uint64_t>(bytes, at));
      second = EPLC_CRC_WORD(second, load<std::uint64_t>(bytes, kCrcLane + at));
      third = EPLC_CRC_WORD(third, load<std::uint64_t>(bytes, (2 * kCrcLane) + at));
    }
    crc = past_lane(past_lane(crc) ^ second) ^ third;
  }
  for (; size >= 8; bytes += 8, size -= 8) crc = EPLC_CRC_WORD(crc, load<std::uint64_t>(bytes));
  return crc_of_bytes(crc, bytes, size);
}
#endif

}  // namespace

std::uint32_t crc32c(std::uint32_t crc, const std::uint8_t* bytes, std::size_t size) {
#ifdef EPLC_CRC_WORD
  if (has_crc_instruction()) return ~crc_of_words(~crc, bytes, size);
#endif
  return ~crc_of_bytes(~crc, bytes, size);
}

}  // namespace eplc::host
