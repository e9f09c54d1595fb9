#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/env.h"

namespace eplc::core {

/// Gathers results in the caller's buffer. `Result` is the C struct of an output, which begins with `head`.
class Results {
 public:
  void configure(const eplc_config& config) {
    deliver_ = config.on_results;
    user_ = config.user;
    begin_ = at_ = static_cast<char*>(config.results);
    end_ = begin_ + (begin_ != nullptr ? config.results_size : 0);
  }

  /// `fill(result)` sets the fields, in place. Each of `texts` is a string member, whose bytes follow the struct.
  template <class Result, class Fill, class... Texts>
  EPLC_INLINE void add(Env& env, std::uint16_t output, bool removed, Fill&& fill, Texts... texts) {
    if constexpr (sizeof...(Texts) == 0) {
      if (EPLC_UNLIKELY(!fits(sizeof(Result))) && !make_room(env, sizeof(Result))) {
        return add_at_once<Result>(env, output, removed, fill);
      }
      char* const at = at_;
      at_ = at + sizeof(Result);
      Writer<Result>{reinterpret_cast<Result*>(at), output, removed}.add(env.now, true, fill);
    } else {
      Result result;
      fill(result);
      const std::size_t size = align_to_8((sizeof(Result) + ... + (result.*texts).size));
      if (!fits(size) && !make_room(env, size)) return add_at_once<Result>(env, output, removed, fill);
      result.head = {env.now, static_cast<std::uint32_t>(size), output, removed, 0};
      char* bytes = at_ + sizeof(Result);
      (move_text(result.*texts, bytes), ...);
      __builtin_memcpy(at_, &result, sizeof result);
      at_ += size;
    }
    ++count_;
  }

  /// Writes results without strings, and without a test for room.
  template <class Result>
  struct Writer {
    Result* at;
    std::uint16_t output;
    bool removed = false;

    /// A result that is not `wanted` is written all the same, which saves a branch, and then overwritten.
    template <class Fill>
    EPLC_INLINE void add(Time time, bool wanted, Fill&& fill) {
      Result result;
      // With the padding set too, neighbouring constants take one store.
      __builtin_memset(&result, 0, sizeof result);
      result.head.time = time;
      result.head.size = sizeof result;
      result.head.output = output;
      result.head.removed = removed;
      fill(result);
      __builtin_memcpy(at, &result, sizeof result);
      at += wanted ? 1 : 0;
    }
  };

  /// How many results a `Writer` may add: if it can be done, at least `wanted`.
  template <class Result>
  std::ptrdiff_t room_for(Env& env, std::size_t wanted) {
    if (!fits(wanted * sizeof(Result))) flush(env);
    return (end_ - at_) / static_cast<std::ptrdiff_t>(sizeof(Result));
  }
  template <class Result>
  EPLC_INLINE Writer<Result> writer(std::uint16_t output) {
    return {reinterpret_cast<Result*>(at_), output};
  }
  template <class Result>
  EPLC_INLINE void close(const Writer<Result>& writer) {
    count_ += writer.at - reinterpret_cast<Result*>(at_);
    at_ = reinterpret_cast<char*>(writer.at);
  }

  /// For a result that points at lists, or that is larger than the buffer.
  /// `fill` is inlined even here, or every row that it refers to would be copied to the stack first.
  template <class Result, class Fill>
  __attribute__((flatten)) EPLC_INLINE void add_at_once(Env& env, std::uint16_t output, bool removed, Fill&& fill) {
    flush(env);
    Result result;
    result.head = {env.now, sizeof(Result), output, removed, 0};
    fill(result);
    hand_over(env, &result.head, 1);
  }

  EPLC_INLINE void flush(Env& env) {
    if (count_ == 0) return;
    hand_over(env, reinterpret_cast<const eplc_result*>(begin_), count_);
    at_ = begin_;
    count_ = 0;
  }

 private:
  bool fits(std::size_t size) const { return static_cast<std::size_t>(end_ - at_) >= size; }

  EPLC_APART bool make_room(Env& env, std::size_t size) {
    flush(env);
    return fits(size);
  }

  void hand_over(Env& env, const eplc_result* first, std::size_t count) const {
    env.stats.results += count;
    if (deliver_ != nullptr) deliver_(user_, first, count);
  }

  static void move_text(eplc_text& text, char*& bytes) {
    if (text.size > 0) __builtin_memcpy(bytes, text.data, text.size);
    text.data = bytes;
    bytes += text.size;
  }

  void (*deliver_)(void*, const eplc_result*, std::size_t) = nullptr;
  void* user_ = nullptr;
  char* begin_ = nullptr;
  char* at_ = nullptr;
  char* end_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace eplc::core
