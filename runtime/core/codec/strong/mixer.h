#pragma once

#include <cstdint>

#include "runtime/core/codec/strong/arithmetic.h"
#include "runtime/core/codec/strong/array.h"
#include "runtime/core/codec/strong/real.h"

namespace eplc::core::codec {

/// By the count of bits seen: `1 / (count + 1.5)`, in 65,536ths.
inline constexpr struct LearningRates {
  std::uint16_t of[256] = {};
  constexpr LearningRates() {
    for (unsigned count = 0; count < 256; ++count) of[count] = 131072 / ((2 * count) + 3);
  }
} kLearningRates;

/// The share of ones among the bits seen in one context: their mean at first, and then that of the latest.
/// Its word holds the chance (16 bits), the count (8) and a check of the context (8); zero is one that has seen none.
class Counter {
 public:
  explicit Counter(std::uint32_t& word) : word_(word) {}

  EPLC_INLINE void claim(std::uint32_t check) { word_ = (word_ & 0xFF) == check ? word_ : check; }
  EPLC_INLINE Chance chance() const { return (word_ >> 16) ^ 0x8000; }
  EPLC_INLINE unsigned count() const { return word_ >> 8 & 0xFF; }

  EPLC_INLINE void learn(bool bit) {
    const Chance old = chance();
    const Chance rate = kLearningRates.of[count()];
    const Chance next = bit ? old + ((0xFFFF - old) * rate >> 16) : old - (old * rate >> 16);
    word_ = (next ^ 0x8000) << 16 | ((word_ & 0xFFFF) + (count() < 0xFF ? 0x100 : 0));
  }

  template <class Coder>
  EPLC_INLINE bool code(Coder& coder, bool bit) {
    bit = coder.bit(bit, chance());
    learn(bit);
    return bit;
  }

 private:
  std::uint32_t& word_;
};

/// Hashes of what is known when a bit is coded. Each gives one opinion on it.
struct Contexts {
  static constexpr unsigned kMost = 8;
  std::uint64_t hashes[kMost] = {};
  unsigned count = 0;

  template <class... Parts>
  EPLC_INLINE void add(std::uint64_t seed, Parts... parts) {
    hashes[count] = combine(seed + count, static_cast<std::uint64_t>(parts)...);
    ++count;
  }
};

/// How far each context of one kind of decision is trusted, by how often it has been seen.
struct Weights {
  static constexpr unsigned kAges = 4;
  /// Less `kFirst`.
  float of[Contexts::kMost][kAges] = {};
  std::uint16_t uses = 0;

  static constexpr float kFirst = 0.25F;

  template <class A>
  void archive(A& a) {
    a(of, uses);
  }
};

/// Codes bits by a weighted sum of the log odds that the counters of several contexts give.
class Mixer {
 public:
  bool allocate(const Env& env, unsigned bits) {
    if (!counters_.allocate(env, 1U << bits) || !log_odds_.allocate(env, kSteps)) return false;
    for (unsigned i = 0; i < kSteps; ++i) log_odds_[i] = log2_of((i + 0.5F) / (kSteps - i - 0.5F));
    return true;
  }
  void reset() { counters_.reset(); }
  void clear(const Env& env) {
    counters_.clear(env);
    log_odds_.clear(env);
  }

  /// `node` tells apart the bits that share these contexts.
  template <class Coder>
  EPLC_APART bool code(Coder& coder, bool bit, const Contexts& contexts, std::uint64_t node, Weights& weights) {
    std::uint32_t* words[Contexts::kMost];
    float* trust[Contexts::kMost];
    float opinions[Contexts::kMost];
    float sum = 0;
    for (unsigned i = 0; i < contexts.count; ++i) {
      const std::uint64_t hash = (contexts.hashes[i] + node) * 0xD6E8FEB86659FD93;
      words[i] = &counters_.wrapped(hash >> 40);
      Counter counter(*words[i]);
      counter.claim(hash >> 32 & 0xFF);
      opinions[i] = log_odds_[counter.chance() * kSteps >> 16];
      trust[i] = &weights.of[i][age_of(counter.count())];
      sum += (*trust[i] + Weights::kFirst) * opinions[i];
    }
    const float one = 1 / (1 + exp2_of(-clamped(sum, -kSurest, kSurest)));
    bit = coder.bit(bit, static_cast<Chance>(one * 65534) + 1);
    const float step = (static_cast<float>(bit) - one) * (kRate + (kFirstRate / static_cast<float>(weights.uses + 64)));
    weights.uses += weights.uses < UINT16_MAX ? 1 : 0;
    for (unsigned i = 0; i < contexts.count; ++i) {
      *trust[i] += step * opinions[i];
      Counter(*words[i]).learn(bit);
    }
    return bit;
  }

  template <class A>
  void archive(A& a) {
    a(counters_);
  }

 private:
  static constexpr unsigned kSteps = 4096;
  static constexpr float kSurest = 16;
  static constexpr float kRate = 0.005F;
  static constexpr float kFirstRate = 3;

  EPLC_INLINE static unsigned age_of(unsigned count) {
    return static_cast<unsigned>(count > 2) + static_cast<unsigned>(count > 8) + static_cast<unsigned>(count > 40);
  }

  Array<std::uint32_t> counters_;
  Array<float> log_odds_;
};

/// The leading bits of a magnitude are modelled, and the others are taken as even.
struct Node {
  enum class Part : std::uint8_t { pivot, longer, shorter, mantissa, sign };
  Part part;
  /// The length in question, or that of the magnitude; and its bits so far.
  unsigned length;
  std::uint32_t lead;
};

/// Codes a signed number as decisions, each by `decide(Node, bit)`: its length, searched for from `pivot`, then its
/// bits, then its sign.
template <class Coder, class Decide>
EPLC_INLINE std::uint64_t code_signed(Coder& coder, std::uint64_t value, unsigned pivot, unsigned modelled_bits,
                                      Decide decide) {
  using Part = Node::Part;
  const bool negative = value >> 63 != 0;
  const std::uint64_t known = negative ? 0 - value : value;
  const unsigned wanted = bit_length(known);
  unsigned length = pivot;
  if (decide({Part::pivot, length, 0}, wanted > length)) {
    ++length;
    while (length < 64 && decide({Part::longer, length, 0}, wanted > length)) ++length;
  } else {
    while (length > 0 && decide({Part::shorter, length, 0}, wanted < length)) --length;
  }
  if (length == 0) return 0;
  std::uint32_t lead = 1;
  unsigned left = length - 1;
  for (; left > 0 && modelled_bits > 0; --modelled_bits) {
    --left;
    lead = lead << 1 | static_cast<unsigned>(decide({Part::mantissa, length, lead}, (known >> left & 1) != 0));
  }
  const std::uint64_t magnitude = std::uint64_t{lead} << left | (left == 0 ? 0 : code_bits(coder, known, left));
  return decide({Part::sign, length, lead}, negative) ? 0 - magnitude : magnitude;
}

/// The same, with each decision mixed from `contexts`.
class MixedNumber {
 public:
  template <class Coder>
  EPLC_APART std::uint64_t code(Coder& coder, std::uint64_t value, unsigned pivot, Mixer& mixer,
                                const Contexts& contexts) {
    return code_signed(coder, value, pivot, kModelledBits, [&](Node node, bool bit) {
      const auto part = static_cast<unsigned>(node.part);
      return mixer.code(coder, bit, contexts, (node.lead << 10) + (node.length << 3) + part, weights_[part]);
    });
  }

  template <class A>
  void archive(A& a) {
    a(weights_);
  }

 private:
  static constexpr unsigned kModelledBits = 5;

  Weights weights_[5];
};

}  // namespace eplc::core::codec
