#include "runtime/host/bulk/piece_encoder.h"

#include <algorithm>
#include <string_view>

#include "runtime/host/bulk/widths.h"

namespace eplc::host::bulk {

void PieceEncoder::read(const Slice& slice, const Codec& codec) {
  slice_ = slice;
  codec_ = &codec;
  raw_ = codec.takes_raw(value_size(slice.type));
  find_nulls();
  if (raw_ || is_text(slice.type)) return;
  words_ = view_of(widened_.room(slice.rows), slice.rows);
  widen(values(), {slice.rows, value_size(slice.type)}, widened_.data());
  if (nulls_ != nullptr) fill_nulls();
}

void PieceEncoder::preprocess() {
  scale_ = 0;
  if (is_text(slice_.type)) return raw_ ? list_texts() : index_texts();
  // A table of few values is scaled entry by entry, or not at all.
  if (raw_ || codec_->id == CodecId::dictionary || codec_->id == CodecId::bitmap) return;
  scale_ = to_integers(slice_.type, words_, integers_.room(slice_.rows));
  if (scale_ != 0) words_.data = integers_.data();
}

void PieceEncoder::access_state(Dictionaries& dictionaries, std::size_t piece, std::size_t worker) {
  if (codec_->id != CodecId::dictionary) return;
  if (dictionaries.look_up(words_, piece, worker, codes_.room(slice_.rows), lookup_)) return;
  codec_ = &standard_codec(CodecId::base_delta);
  preprocess();
}

void PieceEncoder::postprocess() {
  out_.truncate(0);
  if (codec_->id == CodecId::dictionary) write_lookup();
  write_head(scale_);
  if (write_values()) return;
  codec_ = &standard_codec(CodecId::base_delta);
  if (scale_ == 0) preprocess();
  postprocess();
}

const void* PieceEncoder::values() const {
  return static_cast<const char*>(slice_.column.values) + (slice_.first * value_size(slice_.type));
}

void PieceEncoder::find_nulls() {
  nulls_ = slice_.column.nulls != nullptr ? slice_.column.nulls + (slice_.first / 8) : nullptr;
  if (nulls_ == nullptr) return;
  if (std::all_of(nulls_, nulls_ + bytes_for(slice_.rows), [](std::uint8_t bits) { return bits == 0; }))
    nulls_ = nullptr;
}

/// A null repeats the value before it, which widens no range and ends no run.
void PieceEncoder::fill_nulls() {
  Word* words = widened_.data();
  std::size_t first = 0;
  while (first < slice_.rows && is_null(first)) ++first;
  Word last = first < slice_.rows ? words[first] : 0;
  for (std::size_t row = 0; row < slice_.rows; ++row) words[row] = last = is_null(row) ? last : words[row];
}

void PieceEncoder::list_texts() {
  const auto* rows = static_cast<const core::Text*>(values());
  core::Text* texts = texts_.room(text_count_ = slice_.rows);
  for (std::size_t row = 0; row < slice_.rows; ++row) texts[row] = is_null(row) ? core::Text{} : rows[row];
}

void PieceEncoder::index_texts() {
  list_texts();
  const std::size_t mask = (std::size_t{2} << bits_of(slice_.rows)) - 1;
  Code* slots = text_slots_.room(mask + 1);
  std::fill_n(slots, mask + 1, Dictionary::kAbsent);
  core::Text* texts = texts_.data();
  const auto text_at = [&](std::size_t i) { return std::string_view(texts[i].data, texts[i].size); };
  Word* positions = widened_.room(slice_.rows);
  text_count_ = 0;
  for (std::size_t row = 0; row < slice_.rows; ++row) {
    std::size_t slot = std::hash<std::string_view>()(text_at(row)) & mask;
    while (slots[slot] != Dictionary::kAbsent && text_at(slots[slot]) != text_at(row)) slot = (slot + 1) & mask;
    if (slots[slot] == Dictionary::kAbsent) texts[slots[slot] = text_count_++] = texts[row];
    positions[row] = slots[slot];
  }
  words_ = view_of(positions, slice_.rows);
}

void PieceEncoder::write_lookup() {
  out_.number(lookup_.span_count - 1);
  for (std::size_t i = 0; i < lookup_.span_count; ++i) {
    out_.number(lookup_.spans[i].lane);
    out_.number(lookup_.spans[i].size);
  }
  const Words fresh = lookup_.fresh;
  const Scale scale = to_integers(slice_.type, fresh, integers_.room(fresh.size));
  out_.number(fresh.size);
  out_.byte(scale);
  pack(scale != 0 ? view_of(integers_.data(), fresh.size) : fresh, out_);
}

void PieceEncoder::write_head(Scale scale) {
  out_.byte(scale | (nulls_ != nullptr ? kHasNulls : 0));
  if (nulls_ != nullptr) out_.bytes(nulls_, bytes_for(slice_.rows));
  if (!is_text(slice_.type)) return;
  Word* lengths = integers_.room(text_count_);
  text_bytes_.truncate(0);
  for (std::size_t i = 0; i < text_count_; ++i) {
    lengths[i] = texts_.data()[i].size;
    text_bytes_.bytes(texts_.data()[i].data, lengths[i]);
  }
  out_.number(text_count_ - 1);
  pack(view_of(lengths, text_count_), out_);
  (raw_ ? *codec_ : standard_codec(CodecId::none)).encode_raw(text_bytes_.data(), {text_bytes_.size(), 1}, out_);
}

bool PieceEncoder::write_values() {
  if (codec_->id == CodecId::dictionary) {
    pack(view_of(codes_.data(), slice_.rows), lookup_.size(), out_);
  } else if (!raw_) {
    return codec_->encode(words_, out_);
  } else if (!is_text(slice_.type)) {
    codec_->encode_raw(values(), {slice_.rows, value_size(slice_.type)}, out_);
  }
  return true;
}

}  // namespace eplc::host::bulk
