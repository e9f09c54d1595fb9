#include "runtime/host/intake.h"

#include "runtime/host/revision/reader.h"

namespace eplc::host {

Intake::Intake(Inputs inputs, InputOptions options)
    : BatchSource(inputs), inputs_(inputs), options_(std::move(options)) {
  if (revision::history_of(inputs) > 0) revisions_ = std::make_unique<revision::Reader>(inputs, options_);
}

Intake::~Intake() = default;

void Intake::add(const std::string& stream, TextFile text) {
  has_texts_ = true;
  const std::optional<std::uint64_t> length = text.length();
  progress_.length = length && progress_.length ? std::optional(*length + *progress_.length) : std::nullopt;
  if (revisions_) return revisions_->add(stream, std::move(text));
  MakeParser make_parser = choose_format(inputs_, stream, text, options_);
  Source& source = sources_.emplace_back(std::move(text), std::move(make_parser));
  if (options_.lateness > 0) source.sorter.emplace(inputs_, options_.lateness);
  merger_.add_source();
}

void Intake::add_files() {
  for (const InputFile& file : options_.files) add(file.stream, TextFile::open(file.path));
}

/// The merge always waits for a source that has no backlog, so none gets further ahead than the chunks in flight.
std::optional<std::size_t> Intake::neediest() {
  const std::lock_guard lock(mutex_);
  const auto ahead = [&](std::size_t i) { return sources_[i].in_flight + sources_[i].backlog; };
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (sources_[i].has_more && (!best || ahead(i) < ahead(*best))) best = i;
  }
  return best;
}

std::shared_ptr<Chunk> Intake::cut(std::size_t worker, bool may_wait) {
  const std::optional<std::size_t> number = neediest();
  std::shared_ptr<Chunk> chunk = number ? sources_[*number].reader.cut(worker, may_wait) : nullptr;
  if (!chunk) return nullptr;
  chunk->source = *number;
  const std::lock_guard lock(mutex_);
  ++sources_[*number].in_flight;
  sources_[*number].has_more &= !chunk->is_last;
  return chunk;
}

void Intake::admit(std::shared_ptr<Chunk> chunk, Shipment& shipment) {
  Source& source = sources_[chunk->source];
  if (!source.has_ended) merge(std::move(chunk));
  merger_.take(shipment);
  if (on_progress) on_progress(progress_);
  const std::lock_guard lock(mutex_);
  --source.in_flight;
  source.has_more &= !source.has_ended;
  for (std::size_t i = 0; i < sources_.size(); ++i) sources_[i].backlog = merger_.backlog(i);
}

void Intake::merge(std::shared_ptr<Chunk> chunk) {
  const std::size_t number = chunk->source;
  Source& source = sources_[number];
  source.reader.settle(*chunk);
  source.has_ended = chunk->is_last;
  if (chunk->is_last) merger_.end(number, chunk->failure);
  progress_.bytes += chunk->bytes;
  progress_.events += chunk->events();
  const Batches batches = chunk->batches();
  merger_.add(number, source.sorter ? source.sorter->sort(batches, chunk->is_last && !chunk->failure)
                                    : Parcel{batches, std::move(chunk)});
}

Batches Intake::read_revisions() {
  const Batches batches = revisions_->read();
  progress_.events = revisions_->lines();
  progress_.bytes = revisions_->bytes();
  if (on_progress) on_progress(progress_);
  return batches;
}

Batches Intake::read_batches() {
  if (revisions_) return read_revisions();
  shipment_.clear();
  while (shipment_.batches.empty() && !shipment_.is_last) {
    std::shared_ptr<Chunk> chunk = cut(0, true);
    if (!chunk) break;
    chunk->parse();
    admit(std::move(chunk), shipment_);
  }
  if (shipment_.batches.empty() && shipment_.failure) std::rethrow_exception(shipment_.failure);
  return view_of(shipment_.batches);
}

std::vector<std::string> Intake::warnings() const {
  std::vector<std::string> all = revisions_ ? revisions_->warnings() : std::vector<std::string>();
  for (const Source& source : sources_) {
    for (std::string& warning : source.reader.warnings()) all.push_back(std::move(warning));
  }
  return all;
}

}  // namespace eplc::host
