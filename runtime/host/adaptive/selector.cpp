#include "runtime/host/adaptive/selector.h"

#include <algorithm>
#include <utility>

namespace eplc::host::adaptive {
namespace {

bool differ(double a, double b, double factor) { return a > b * factor || b > a * factor; }

}  // namespace

Selector::Selector(const std::vector<core::FieldType>& types, bulk::Codecs codecs, const bulk::Codec* fixed)
    : codecs_(std::move(codecs)), fixed_(fixed) {
  // The quickest first: a codec that takes longer than the best so far takes with transmission is not tried.
  std::sort(codecs_.begin(), codecs_.end(), [](const bulk::Codec* a, const bulk::Codec* b) {
    return std::pair(a->encode_ns + a->decode_ns, a->id) < std::pair(b->encode_ns + b->decode_ns, b->id);
  });
  for (const core::FieldType type : types) columns_.push_back({type, &bulk::standard_codec(bulk::CodecId::none)});
}

void Selector::fix(const bulk::Codec* codec) {
  fixed_ = codec;
  for (Column& column : columns_) column.debt = 0;
}

void Selector::choose(std::size_t index, const Conditions& conditions, std::size_t rows, const Trial& trial) {
  Column& column = columns_[index];
  column.is_copy = false;
  if (fixed_ != nullptr) {
    column.codec = fixed_;
    return;
  }
  if (column.debt <= 0 || column.eager != conditions.eager || differ(column.bytes_per_s, conditions.bytes_per_s, 1.5)) {
    hold_trial(column, conditions, std::min(rows, conditions.sample_rows), trial);
  }
  column.debt -= rows * cost_of(*column.codec, column.type, column.bytes, conditions).total() * conditions.trial_share;
}

void Selector::hold_trial(Column& column, const Conditions& conditions, std::size_t rows, const Trial& trial) const {
  column = {column.type, column.codec, false, 0, -1, conditions.bytes_per_s, conditions.eager, 0};
  double best = kUnsuited * kUnsuited;
  for (const bulk::Codec* codec : codecs_) {
    const Cost work = cost_of(*codec, column.type, 0, conditions);
    if (work.total() >= best || (conditions.eager && !codec->eager)) continue;
    column.debt += rows * work.compress;
    const double bytes = trial(*codec);
    const double total = cost_of(*codec, column.type, bytes, conditions).total();
    if (total >= best) continue;
    best = total;
    column.codec = codec;
    column.bytes = bytes;
  }
}

void Selector::record(std::size_t index, double bytes_per_row) {
  // A column of next to no bytes may double without having shifted.
  constexpr double kNoise = 0.1;
  Column& column = columns_[index];
  column.bytes = bytes_per_row;
  if (column.usual_bytes < 0) column.usual_bytes = bytes_per_row;
  if (differ(column.usual_bytes + kNoise, bytes_per_row + kNoise, 1.25)) column.debt = 0;
}

Cost Selector::cost(const Conditions& conditions) const {
  Cost cost;
  for (const Column& column : columns_) {
    if (!column.is_copy) cost += cost_of(*column.codec, column.type, column.bytes, conditions);
  }
  return cost;
}

void Selector::archive(core::Archive& archive) {
  archive_codec(archive, fixed_);
  for (Column& column : columns_) {
    archive_codec(archive, column.codec);
    if (!archive.require(column.codec != nullptr, EPLC_CORRUPT)) column.codec = codecs_.front();
    archive(column.is_copy, column.bytes, column.usual_bytes, column.bytes_per_s, column.eager, column.debt);
  }
}

void Selector::archive_codec(core::Archive& archive, const bulk::Codec*& codec) const {
  bulk::CodecId id = codec != nullptr ? codec->id : bulk::CodecId{0xFF};
  archive(id);
  codec = bulk::find_codec(codecs_, id);
}

}  // namespace eplc::host::adaptive
