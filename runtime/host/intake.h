#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/chunk_reader.h"
#include "runtime/host/ordering.h"

namespace eplc::host {

namespace revision {
class Reader;
}

struct Progress {
  std::uint64_t events = 0;
  std::uint64_t bytes = 0;
  /// Of all the files; a pipe leaves it unknown.
  std::optional<std::uint64_t> length = 0;

  std::optional<double> part() const {
    if (!length || bytes == 0) return std::nullopt;
    return static_cast<double>(bytes) / static_cast<double>(std::max(bytes, *length));
  }
};

/// The events of several texts, in time order. Events of one time keep the order of the texts and of their lines.
///
/// A chunk of text is cut, parsed and admitted. `read_batches` does the three in turn. Threads may do them instead:
/// one cuts at a time, any number parse, and one at a time admits the chunks in the order in which they were cut.
class Intake final : public BatchSource {
 public:
  /// `inputs` is only read for names and layouts, and must outlive it.
  /// If they are those of a fragment with history, lines may revise earlier ones, and only `read_batches` reads them.
  Intake(Inputs inputs, InputOptions options);
  ~Intake() override;

  /// Reads up to the first row. The text is a log if `stream` is empty, else CSV or flat JSON Lines.
  void add(const std::string& stream, TextFile text);
  /// Adds those that the options name.
  void add_files();
  bool has_texts() const { return has_texts_; }

  /// A chunk of the text that the merge needs most. Null if all have ended, or if that has no line yet. It may only
  /// wait for one if all earlier chunks are admitted.
  std::shared_ptr<Chunk> cut(std::size_t worker, bool may_wait);
  /// Adds the events that are now in order. No chunk may be admitted after the last shipment.
  void admit(std::shared_ptr<Chunk> chunk, Shipment& shipment);

  Batches read_batches() override;
  std::vector<std::string> warnings() const override;

  /// For the thread that admits.
  const Progress& progress() const { return progress_; }
  /// Called after each chunk, by the thread that admits it.
  std::function<void(const Progress&)> on_progress;

 private:
  struct Source {
    Source(TextFile text, MakeParser make_parser) : reader(std::move(text), std::move(make_parser)) {}

    ChunkReader reader;
    std::optional<Sorter> sorter;
    bool has_ended = false;
    /// Under `mutex_`: chunks that are cut and not admitted, those that wait to be merged, and whether more may come.
    std::size_t in_flight = 0;
    std::size_t backlog = 0;
    bool has_more = true;
  };

  std::optional<std::size_t> neediest();
  void merge(std::shared_ptr<Chunk> chunk);
  Batches read_revisions();

  Inputs inputs_;
  InputOptions options_;
  bool has_texts_ = false;
  std::deque<Source> sources_;
  std::unique_ptr<revision::Reader> revisions_;
  std::mutex mutex_;
  Merger merger_;
  Progress progress_;
  Shipment shipment_;
};

}  // namespace eplc::host
