#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/text/text_format.h"

namespace eplc::host {

/// Some lines of a file, and their events.
class Chunk {
 public:
  Chunk(std::string name, std::unique_ptr<RowParser> parser) : text_(std::move(name)), parser_(std::move(parser)) {}

  /// Parses the lines on a guess at what came before them.
  void parse();

  /// Once it is settled.
  Batches batches() const { return batches_; }
  std::size_t events() const { return parser_->block.size(); }

  /// Which of the inputs it is from.
  std::size_t source = 0;
  /// Of text.
  std::size_t bytes = 0;
  /// Nothing follows it: the file has ended, or `failure` comes after its events.
  bool is_last = false;
  std::exception_ptr failure;

 private:
  friend class ChunkReader;

  TextWindow text_;
  std::unique_ptr<RowParser> parser_;
  const char* begin_ = nullptr;
  Habits guess_;
  std::optional<TextFault> fault_;
  Batches batches_;
};

/// Cuts a file into chunks at line breaks, so that threads can parse them at once.
///
/// What a chunk means depends on those before it: on an open quote, the decimal mark and the latest time. It is parsed
/// as if nothing had changed, and again when its turn comes if something has. So its rows and its errors are those of
/// one pass through the file. Calls of `cut` must not overlap each other, nor those of `settle`.
class ChunkReader {
 public:
  /// `file` begins with the first row.
  ChunkReader(TextFile file, MakeParser make_parser);

  /// Null if no line has come and it may not wait. Chunks are reused, each by one `worker`, and none may outlive this.
  std::shared_ptr<Chunk> cut(std::size_t worker, bool may_wait);
  /// Takes the parsed chunks in their order, up to the last.
  void settle(Chunk& chunk);

  /// Once the file has ended.
  std::vector<std::string> warnings() const;

 private:
  struct Place {
    std::unique_ptr<Chunk> chunk;
    std::size_t worker;
    bool is_free;
  };

  std::shared_ptr<Chunk> lend(std::size_t worker);
  void parse_in_turn(Chunk& chunk);
  void keep_open_row(const Chunk& chunk);

  TextFile file_;
  MakeParser make_parser_;
  /// A row whose quote was open at the end of the last chunk.
  TextWindow open_row_;

  /// Guards what follows.
  std::mutex mutex_;
  std::vector<Place> places_;
  Habits habits_;
  core::Time latest_;
};

}  // namespace eplc::host
