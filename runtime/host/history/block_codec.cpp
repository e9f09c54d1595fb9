#include "runtime/host/history/block_codec.h"

#include "runtime/host/bulk/table_coders.h"
#include "runtime/host/pack/size_codec.h"

namespace eplc::host::history {
namespace {

/// Bytes that stay for weeks are worth more time than those of a file in transit.
adaptive::Conditions storage_conditions() {
  adaptive::Conditions conditions = bulk::file_conditions();
  conditions.bytes_per_s = 20e6;
  return conditions;
}

}  // namespace

BlockEncoder::BlockEncoder(pack::Columns columns, pack::Goal goal) : columns_(std::move(columns)), goal_(goal) {}

// The strong codec learns from every frame, so each block has a model of its own.
pack::Frame BlockEncoder::encode(const pack::Table& table) {
  if (goal_ == pack::Goal::size) encoder_ = pack::make_size_encoder(columns_);
  if (!encoder_) encoder_ = bulk::make_table_encoder(pack::types_of(columns_), {}, storage_conditions());
  frame_.truncate(0);
  encoder_->encode(table, [&](pack::Frame frame, std::uint32_t /*rows*/) { frame_.bytes(frame.data, frame.size); });
  if (goal_ == pack::Goal::size) encoder_.reset();
  return frame_.view();
}

BlockDecoder::BlockDecoder(pack::Columns columns, const std::vector<bool>& wanted)
    : columns_(std::move(columns)),
      quick_(bulk::make_table_decoder(pack::types_of(columns_), bulk::standard_codecs(), 1, wanted)) {}

pack::Table BlockDecoder::decode(pack::Goal goal, pack::Frame frame, std::uint32_t rows) {
  frame_.truncate(0);
  frame_.bytes(frame.data, frame.size);
  if (goal == pack::Goal::size) dense_ = pack::make_size_decoder(columns_);
  pack::Table decoded;
  (goal == pack::Goal::size ? dense_ : quick_)->decode(frame_.view(), rows, [&](const pack::Table& table) {
    decoded = table;
  });
  return decoded;
}

}  // namespace eplc::host::history
