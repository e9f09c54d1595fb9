#include "runtime/host/bulk/decimals.h"

#include "runtime/core/codec/grid.h"

namespace eplc::host::bulk {
namespace {

using core::codec::Grid;

constexpr int kMostDigits = 15;

template <class Float>
using SignedBits = std::make_signed_t<core::codec::WordOf<Float>>;

/// How many of the words, from the first on, have no more than `digits` after the point.
template <class Float>
std::uint32_t scale_some(Words words, int digits, Word* integers) {
  const Grid grid = Grid::of_decimals(digits);
  std::uint32_t done = 0;
  for (std::int64_t cell = 0; done < words.size; integers[done++] = cell) {
    if (!grid.find(core::bits_as<Float>(static_cast<SignedBits<Float>>(words[done])), cell)) break;
  }
  return done;
}

template <class Float>
Scale scale_all(Words words, Word* integers) {
  for (int digits = 0; digits <= kMostDigits;) {
    const std::uint32_t done = scale_some<Float>(words, digits, integers);
    if (done == words.size) return digits + 1;
    ++digits;
    while (digits <= kMostDigits && scale_some<Float>(view_of(&words[done], 1), digits, integers) == 0) ++digits;
  }
  return 0;
}

template <class Float>
void unscale_all(int digits, Word* words, std::size_t count) {
  const Grid grid = Grid::of_decimals(digits);
  for (std::size_t i = 0; i < count; ++i) {
    words[i] = core::bits_as<SignedBits<Float>>(grid.at<Float>(static_cast<std::int64_t>(words[i])));
  }
}

}  // namespace

Scale to_integers(core::FieldType type, Words words, Word* integers) {
  if (type == core::FieldType::float32) return scale_all<float>(words, integers);
  return type == core::FieldType::float64 ? scale_all<double>(words, integers) : 0;
}

void from_integers(core::FieldType type, Scale scale, Word* words, std::size_t count) {
  if (scale == 0) return;
  expect(scale <= kMostDigits + 1);
  (type == core::FieldType::float32 ? unscale_all<float> : unscale_all<double>)(scale - 1, words, count);
}

}  // namespace eplc::host::bulk
