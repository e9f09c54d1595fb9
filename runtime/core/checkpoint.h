#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/archive.h"

// Saved state, format 1. Fixed-size numbers are little-endian; the rest is as `Archive` writes it.
//
//   "EPS" version:1  size:4 clock-and-counters  { fingerprint:8 size:4 state-of-one-statement }  checksum:8
namespace eplc::core {

namespace checkpoint_format {

inline constexpr std::uint64_t kMagic = 'E' | 'P' << 8 | 'S' << 16 | 1 << 24;
inline constexpr std::size_t kMagicBytes = 4;
inline constexpr std::size_t kSizeBytes = 4;
inline constexpr std::size_t kFingerprintBytes = 8;
inline constexpr std::size_t kChecksumBytes = 8;

/// FNV-1a.
inline std::uint64_t checksum(const std::uint8_t* bytes, std::size_t size) {
  std::uint64_t sum = 0xCBF29CE484222325;
  for (std::size_t i = 0; i < size; ++i) sum = (sum ^ bytes[i]) * 0x100000001B3;
  return sum;
}

}  // namespace checkpoint_format

/// What a statement's state is saved under; and what an earlier release saved the same state under, if that differs.
struct Fingerprint {
  std::uint64_t current;
  std::uint64_t former;

  constexpr Fingerprint(std::uint64_t only) : current(only), former(only) {}
  constexpr Fingerprint(std::uint64_t now, std::uint64_t before) : current(now), former(before) {}
  constexpr operator std::uint64_t() const { return current; }
};

class CheckpointWriter {
 public:
  CheckpointWriter(Env& env, std::uint8_t* bytes, std::size_t capacity)
      : archive_(Archive::saving(env, bytes, capacity)), bytes_(bytes), capacity_(capacity) {
    append(checkpoint_format::kMagic, checkpoint_format::kMagicBytes);
    sized(env.now, env.stats.events, env.stats.results, env.stats.lost);
  }

  template <class... Parts>
  EPLC_COLD void operator()(std::uint64_t fingerprint, Parts&... parts) {
    append(fingerprint, checkpoint_format::kFingerprintBytes);
    sized(parts...);
  }

  /// The size of the whole, which was written only if it fits.
  std::size_t finish() {
    const std::size_t size = archive_.position();
    append(size <= capacity_ ? checkpoint_format::checksum(bytes_, size) : 0, checkpoint_format::kChecksumBytes);
    return archive_.position();
  }

 private:
  template <class... Parts>
  void sized(Parts&... parts) {
    const std::size_t at = archive_.position();
    archive_.skip(checkpoint_format::kSizeBytes);
    archive_(parts...);
    put(at, archive_.position() - at - checkpoint_format::kSizeBytes, checkpoint_format::kSizeBytes);
  }

  void append(std::uint64_t value, std::size_t size) {
    put(archive_.position(), value, size);
    archive_.skip(size);
  }

  void put(std::size_t at, std::uint64_t value, std::size_t size) {
    for (std::size_t i = 0; i < size && at + i < capacity_; ++i)
      bytes_[at + i] = static_cast<std::uint8_t>(value >> 8 * i);
  }

  Archive archive_;
  std::uint8_t* bytes_;
  std::size_t capacity_;
};

class CheckpointReader {
 public:
  CheckpointReader(Env& env, const std::uint8_t* bytes, std::size_t size) : env_(env), bytes_(bytes) {
    using namespace checkpoint_format;
    if (size < kMagicBytes + kSizeBytes + kChecksumBytes) return;
    end_ = size - kChecksumBytes;
    if (get(0, kMagicBytes) == kMagic && get(end_, kChecksumBytes) == checksum(bytes, end_)) status_ = EPLC_OK;
  }

  /// `EPLC_STATE_RESET` once a statement has not been found.
  eplc_status status() const { return status_; }
  bool ok() const { return status_ == EPLC_OK || status_ == EPLC_STATE_RESET; }

  void load_clock() {
    load(checkpoint_format::kMagicBytes, env_.now, env_.stats.events, env_.stats.results, env_.stats.lost);
  }

  bool has(Fingerprint fingerprint) const { return ok() && find(fingerprint) != 0; }

  template <class... Parts>
  EPLC_COLD void operator()(Fingerprint fingerprint, Parts&... parts) {
    if (has(fingerprint)) {
      load(find(fingerprint), parts...);
    } else if (ok()) {
      status_ = EPLC_STATE_RESET;
    }
  }

 private:
  std::uint64_t get(std::size_t at, std::size_t size) const {
    std::uint64_t value = 0;
    while (size-- > 0) value = value << 8 | bytes_[at + size];
    return value;
  }

  /// The position after the sized block at `at`; never past the end.
  std::size_t after(std::size_t at) const {
    const std::size_t begin = at + checkpoint_format::kSizeBytes;
    const std::size_t size = get(at, checkpoint_format::kSizeBytes);
    return size < end_ - begin ? begin + size : end_;
  }

  /// The position of that statement's block, or 0.
  std::size_t find(Fingerprint fingerprint) const {
    using namespace checkpoint_format;
    for (std::size_t at = after(kMagicBytes); at + kFingerprintBytes + kSizeBytes <= end_;) {
      const std::uint64_t found = get(at, kFingerprintBytes);
      if (found == fingerprint.current || found == fingerprint.former) return at + kFingerprintBytes;
      at = after(at + kFingerprintBytes);
    }
    return 0;
  }

  template <class... Parts>
  void load(std::size_t at, Parts&... parts) {
    const std::size_t begin = at + checkpoint_format::kSizeBytes;
    Archive archive = Archive::loading(env_, bytes_ + begin, after(at) - begin);
    archive(parts...);
    if (!archive.require(begin + archive.position() == after(at), EPLC_CORRUPT)) status_ = archive.status();
  }

  Env& env_;
  const std::uint8_t* bytes_;
  std::size_t end_ = 0;
  eplc_status status_ = EPLC_CORRUPT;
};

/// Replaces the state of a fragment, whose `statements(f)` calls `f(fingerprint, members...)` for each statement and
/// whose `start(is_new)` starts them. Damaged bytes change nothing; if the state does not fit, all starts afresh.
template <class Fragment>
eplc_status restore(Fragment& fragment, const std::uint8_t* bytes, std::size_t size) {
  Env& env = fragment.env;
  const auto reset_all = [&](std::uint64_t /*fingerprint*/, auto&... parts) { (reset(env, parts), ...); };
  CheckpointReader saved(env, bytes, size);
  if (!saved.ok()) return saved.status();
  fragment.statements(reset_all);
  env.draining = false;
  saved.load_clock();
  fragment.statements(saved);
  if (!saved.ok()) fragment.statements(reset_all);
  fragment.start([&](Fingerprint fingerprint) { return !saved.has(fingerprint); });
  return saved.status();
}

/// The same for a fragment whose `links(f)` calls `f(plan, members...)`. Those are loaded over what `init` set up, and
/// before any statement starts. Links of another plan stay as they are.
template <class Fragment>
eplc_status restore_with_links(Fragment& fragment, const std::uint8_t* bytes, std::size_t size) {
  CheckpointReader saved(fragment.env, bytes, size);
  fragment.links(saved);
  const eplc_status status = saved.ok() ? restore(fragment, bytes, size) : EPLC_OK;
  return status != EPLC_OK ? status : saved.status();
}

}  // namespace eplc::core
