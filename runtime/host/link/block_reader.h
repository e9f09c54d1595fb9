#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>

#include "runtime/host/batch.h"
#include "runtime/host/net/loop.h"
#include "runtime/host/options.h"

namespace eplc::host {

/// Whether reading never waits, and gives the same blocks each time: all the files are regular ones.
bool is_repeatable(const InputOptions& options);

std::uint64_t events_in(Batches block);

/// Reads events for a loop, which must never wait for them.
class BlockReader {
 public:
  using Open = std::function<std::unique_ptr<BatchSource>()>;

  /// Input that `may_wait` is opened and read on another thread.
  BlockReader(Loop& loop, Open open, bool may_wait);

  /// The next block, which is empty at the end and valid until the next call; or nothing yet, and the loop will be
  /// woken. Throws what the source throws.
  std::optional<Batches> next();

  /// After the end.
  std::vector<std::string> warnings() const { return input_->source->warnings(); }

 private:
  /// Shared with a thread that may outlive this object.
  struct Input {
    Open open;
    std::unique_ptr<BatchSource> source;
    Batches read();
  };

  Loop& loop_;
  const bool may_wait_;
  std::shared_ptr<Input> input_;
  std::future<Batches> reading_;
};

}  // namespace eplc::host
