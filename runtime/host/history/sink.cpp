#include "runtime/host/history/sink.h"

#include <algorithm>

#include "runtime/host/history/writer.h"
#include "runtime/host/live/progress.h"

namespace eplc::host::history {
namespace {

/// The fields of a heading in a struct of our own, for a record that may come from an earlier program.
class RecordedRow {
 public:
  explicit RecordedRow(const KeptFields& kept) {
    constexpr std::uint32_t kFieldBytes = sizeof(eplc_list) + 8;
    for (const KeptField& field : kept) {
      const auto offset = static_cast<std::uint32_t>(fields_.size() * kFieldBytes);
      fields_.push_back(
          {"", field.type, field.is_list, field.is_struct, true, field.parent, offset, offset + kFieldBytes - 1});
    }
    bytes_.resize(fields_.size() * kFieldBytes);
  }

  Fields fields() const { return view_of(fields_); }
  const char* read(script::Reader& in) {
    script::transfer_fields(in, fields(), bytes_.data());
    return bytes_.data();
  }

 private:
  std::vector<core::FieldInfo> fields_;
  std::vector<char> bytes_;
};

/// A record is a heading, when the node's clock began, and rows.
class HistorySink final : public Sink {
 public:
  explicit HistorySink(const SinkOptions& options)
      : path_(options.endpoint.place), outputs_(options.outputs), start_(options.start), headings_(outputs_.size) {
    require_sqlite();
    for (const Attachment& kept : options.attachments) {
      const auto* output =
          std::find_if(outputs_.begin(), outputs_.end(), [&](const auto& one) { return one.name == kept.name; });
      if (output == outputs_.end()) continue;
      const Heading& heading = declared_.emplace_back(Heading{kept_name(kept.name), kept.keep,
                                                              kept.is_dense ? pack::Goal::size : pack::Goal::speed,
                                                              kept_fields(fields_of(*output))});
      headings_[output - outputs_.begin()] = encode_heading(heading);
      if (kept.keep > 0) upkeep_ = std::clamp<core::Time>(kept.keep / 8, 1000, upkeep_);
    }
  }

  core::Time upkeep_period() const override { return upkeep_; }

  void encode(const ResultRun& results, Position& /*position*/, Bytes& record) override {
    rows_.clear();
    const eplc_result* result = results.first;
    for (std::size_t i = 0; i < results.count; ++i, result = eplc_next_result(result)) {
      if (result->removed) continue;
      script::transfer(rows_, result->time);
      script::transfer_fields(rows_, fields_of(outputs_[result->output]), const_cast<eplc_result*>(result));
    }
    Encoder{record}(headings_[results.first->output], start_ ? start_() : results.first->time, rows_.written());
  }

  void write(const Consignment& consignment) override try {
    const bool is_new = !writer_;
    if (is_new) prepare_progress(writer_.emplace(path_).file());
    writer_->begin();
    if (is_new) {
      for (const Heading& heading : declared_) writer_->stream(heading);
    }
    write_once(writer_->file(), consignment, [&](ByteView record) { add(Decoder(record)); });
    writer_->commit({false, true});
    if (std::exchange(moved_rows_, writer_->moved_rows()) < writer_->moved_rows())
      complaint_.make(describe_moved_rows(*writer_));
  } catch (const Error&) {
    writer_.reset();
    throw;
  }

 private:
  void add(Decoder record) {
    const ByteView heading = record.bytes();
    auto known = known_.find(text_in(heading));
    if (known == known_.end()) known = known_.emplace(text_in(heading), decode_heading(heading).fields).first;
    StreamWriter& stream = writer_->stream(heading);
    const auto start = record.number<core::Time>();
    for (reader_.begin(record.bytes()); !reader_.at_end();) {
      const auto time = reader_.take<core::Time>();
      writer_->add(stream, time, known->second.fields(), known->second.read(reader_));
      writer_->note_clock(std::min(start, time), time);
    }
  }

  const std::string path_;
  const Outputs outputs_;
  const std::function<core::Time()> start_;
  std::vector<Heading> declared_;
  std::vector<Bytes> headings_;
  core::Time upkeep_ = 60'000;
  script::Writer rows_;

  // Of the thread that writes.
  std::optional<Writer> writer_;
  std::map<std::string, RecordedRow, std::less<>> known_;
  script::Reader reader_;
  std::uint64_t moved_rows_ = 0;
  Complaint complaint_;
};

}  // namespace

std::unique_ptr<Sink> open_sink(const SinkOptions& options) { return std::make_unique<HistorySink>(options); }

}  // namespace eplc::host::history
