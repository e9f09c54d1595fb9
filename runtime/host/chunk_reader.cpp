#include "runtime/host/chunk_reader.h"

#include <algorithm>

#include "runtime/host/text/words.h"

namespace eplc::host {

void Chunk::parse() {
  fault_.reset();
  try {
    parser_->parse(text_);
  } catch (const TextFault& fault) {
    fault_ = fault;
  }
  batches_ = parser_->block.batches();
}

ChunkReader::ChunkReader(TextFile file, MakeParser make_parser)
    : file_(std::move(file)), make_parser_(std::move(make_parser)), open_row_(file_.name()) {
  const std::shared_ptr<Chunk> first = lend(0);
  habits_ = first->parser_->habits;
  latest_ = first->parser_->latest;
}

std::shared_ptr<Chunk> ChunkReader::lend(std::size_t worker) {
  const std::lock_guard lock(mutex_);
  auto place = std::find_if(places_.begin(), places_.end(),
                            [&](const Place& each) { return each.is_free && each.worker == worker; });
  if (place == places_.end())
    place = places_.insert(place, {std::make_unique<Chunk>(file_.name(), make_parser_()), worker, true});
  place->is_free = false;
  return {place->chunk.get(), [this, number = place - places_.begin()](Chunk* /*chunk*/) {
            const std::lock_guard relock(mutex_);
            places_[number].is_free = true;
          }};
}

std::shared_ptr<Chunk> ChunkReader::cut(std::size_t worker, bool may_wait) {
  std::shared_ptr<Chunk> chunk = lend(worker);
  chunk->failure = nullptr;
  try {
    // A chunk holds the files that its rows name.
    constexpr int kMostLinesWithFiles = 8;
    const auto most_lines = chunk->parser_->has_files() ? std::optional(kMostLinesWithFiles) : std::nullopt;
    if (!file_.hand_over(chunk->text_, may_wait, most_lines) && !file_.has_ended()) return nullptr;
  } catch (const Error&) {
    chunk->failure = std::current_exception();
  }
  chunk->is_last = chunk->text_.empty();
  chunk->begin_ = chunk->text_.begin();
  chunk->bytes = chunk->text_.size();
  const std::lock_guard lock(mutex_);
  chunk->parser_->habits = chunk->guess_ = habits_;
  chunk->parser_->latest = latest_;
  return chunk;
}

void ChunkReader::settle(Chunk& chunk) {
  const RowParser& parser = *chunk.parser_;
  if (chunk.failure) return;
  if (!open_row_.empty() || chunk.fault_ || !(chunk.guess_ == habits_) || !parser.may_follow(latest_))
    parse_in_turn(chunk);
  try {
    keep_open_row(chunk);
  } catch (const Error&) {
    chunk.failure = std::current_exception();
    chunk.is_last = true;
  }
  const std::lock_guard lock(mutex_);
  habits_ = parser.habits;
  latest_ = std::max(latest_, parser.latest);
}

void ChunkReader::parse_in_turn(Chunk& chunk) {
  chunk.text_.consume(chunk.begin_);
  if (!open_row_.empty()) {
    open_row_.append({chunk.text_.begin(), chunk.text_.size()});
    std::swap(open_row_, chunk.text_);
  }
  chunk.parser_->habits = habits_;
  chunk.parser_->latest = latest_;
  chunk.parse();
}

/// Throws the error that ends the file, if the chunk has one.
void ChunkReader::keep_open_row(const Chunk& chunk) {
  const TextWindow& rest = chunk.text_;
  if (chunk.fault_) throw rest.diagnose(*chunk.fault_);
  if (chunk.is_last && !rest.empty()) throw rest.diagnose({rest.begin(), "a quote in this row is never closed"});
  rest.refuse_long_row();
  open_row_.assign({rest.begin(), rest.size()}, rest.empty() ? 0 : rest.line_of(rest.begin()));
}

/// Rows may leave keys out, but a key that none has is probably misspelled.
std::vector<std::string> ChunkReader::warnings() const {
  std::vector<std::string> all;
  if (!habits_.has_rows) return all;
  for (const std::string& name : places_[0].chunk->parser_->missing_keys()) {
    const auto misses = [&](const Place& place) {
      const std::vector<std::string> names = place.chunk->parser_->missing_keys();
      return std::count(names.begin(), names.end(), name) > 0;
    };
    if (!std::all_of(places_.begin(), places_.end(), misses)) continue;
    all.push_back(describe_missing_key(file_.name(), name));
  }
  return all;
}

}  // namespace eplc::host
