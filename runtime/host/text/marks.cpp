#include "runtime/host/text/marks.h"

#include "runtime/host/text/block_bits.h"

namespace eplc::host {
namespace {

template <class Set>
struct CsvBlocks {
  char separator;
  Bits may_pad;
  QuoteParity parity{};
  Follower ends{1};
  Follower pads{};
  Follower closings{};
  Bits any_quotes = 0;

  EPLC_INLINE BlockBits operator()(const char* at) {
    const Bits line_breaks = Set::any_of(at, '\n', '\r');
    BlockBits block{Set::any_of(at, separator) | line_breaks, line_breaks};
    const Bits quotes = Set::any_of(at, '"');
    // Once there has been a quote, where the next is cannot be predicted.
    any_quotes |= quotes | may_pad;
    if (any_quotes == 0) {
      ends.after(block.marks);
      return block;
    }
    const Bits inside = parity.inside<Set>(quotes);
    block.marks &= ~inside;
    const Bits after_closing = closings.after(quotes & ~inside);
    block.escapes = after_closing & quotes;
    const Bits first = ends.after(block.marks);
    const Bits may_open = first | pads.after(first & may_pad & Set::any_of(at, ' ')) | after_closing;
    block.strange = (quotes & inside & ~may_open) | (after_closing & ~(block.marks | quotes));
    return block;
  }
};

}  // namespace

std::uint64_t count_line_breaks(const char* at, const char* end, Simd simd) {
  return with_simd(simd, [=](auto set) EPLC_INLINE_LAMBDA {
    const auto size = static_cast<std::size_t>(end - at);
    std::uint64_t count = 0;
    Follower returns;
    for (std::size_t i = 0; i < size; i += 64) {
      const Bits carriage = decltype(set)::any_of(at + i, '\r');
      const Bits feeds = decltype(set)::any_of(at + i, '\n') & ~returns.after(carriage);
      count += __builtin_popcountll((carriage | feeds) & first_bits(size - i));
    }
    return count;
  });
}

std::int32_t* Marks::make_room(std::size_t size) {
  if (offsets_.size() < size + 32) offsets_.resize(size + 32);
  offsets_[0] = -1;
  return offsets_.data() + 1;
}

void Marks::find_in_csv(const char* text, std::size_t size, char separator, bool is_padded) {
  found = with_simd(simd_, [=, to = make_room(size)](auto set) EPLC_INLINE_LAMBDA {
    return find_marks<decltype(set)>(text, size, CsvBlocks<decltype(set)>{separator, is_padded ? ~Bits{0} : 0}, to);
  });
}

}  // namespace eplc::host
