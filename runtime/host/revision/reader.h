#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/ordering.h"
#include "runtime/host/revision/register.h"
#include "runtime/host/text/text_file.h"

namespace eplc::host::revision {

/// Reads texts whose lines may revise earlier ones. A line has its turn when its text has come to it, and not at the
/// time that it gives, so the events are in order although their envelopes are not.
class Reader {
 public:
  /// `inputs` have envelopes, and must outlive it.
  Reader(Inputs inputs, InputOptions options);

  /// As `Intake::add`.
  void add(const std::string& stream, TextFile opened);
  /// As `BatchSource::read_batches`.
  Batches read();
  std::vector<std::string> warnings() const;

  std::uint64_t lines() const { return lines_; }
  std::uint64_t bytes() const { return bytes_; }

 private:
  struct Text {
    explicit Text(TextFile opened) : file(std::move(opened)) {}

    TextFile file;
    std::uint32_t number = 0;
    /// What its parser reads: for CSV, perhaps also the columns `id` and `kind`.
    std::vector<core::InputInfo> inputs;
    std::vector<core::FieldInfo> fields;
    std::unique_ptr<RowParser> parser;
    /// Its next row, with which the file's window begins.
    std::optional<RowParser::Row> row;
    core::Time latest = INT64_MIN;
    bool has_ended = false;
  };

  void fill();
  bool fetch(Text& text, bool may_wait);
  void take(Text& text);
  void admit(const Text& text, const Line& line, bool is_timely) const;
  void give(Event event);

  Inputs inputs_;
  const InputOptions options_;
  std::deque<Text> texts_;
  Register register_;
  const Register::Give give_;
  std::optional<Sorter> sorter_;
  Block block_;
  Parcel sorted_;
  /// The latest time of any line, and the time at which the events of the present line go.
  core::Time clock_ = INT64_MIN;
  core::Time turn_ = INT64_MIN;
  bool has_revised_ = false;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  std::uint64_t lines_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace eplc::host::revision
