#include "driver/history/travel.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/exit.h"
#include "driver/history/horizon.h"
#include "driver/history/instants.h"
#include "driver/placed/boundary.h"
#include "placement/system/deployment.h"
#include "runtime/host/history/past.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

using host::history::kAlways;
using host::history::StreamState;

class Traveller {
 public:
  Traveller(const Program& program, const RunOptions& options, host::Inputs inputs,
            std::unique_ptr<host::BatchSource> input)
      : graph_(program.graph),
        options_(options),
        inputs_(inputs),
        file_(host::history::open_file(options.query.past, host::Database::Access::read)),
        contents_(host::history::read_contents(file_)),
        other_{std::move(input)} {
    if (other_.source) other_.first = other_.source->read_batches();
    if (other_.first.size > 0) input_begins_ = other_.first[0].times[0];
  }

  Journey set_out() {
    for (const ir::NodeId id : placement::sources_in_use(graph_)) add_source(std::get<ir::Source>(graph_[id].op));
    if (streams_.empty() && !other_.source) {
      throw Failure(Exit::fault, fmt::format("the queries read no stream of '{}'; it has {}", file_.path(),
                                             host::list_names(contents_.streams)));
    }
    choose_times();
    past_.range.until = options_.history.until.value_or(core::kNever);
    past_.follows = options_.history.follow;
    journey_.events =
        std::make_unique<host::history::Past>(inputs_, std::move(file_), std::move(past_), std::move(other_));
    return std::move(journey_);
  }

 private:
  bool has_input_for(std::uint32_t input) const {
    return std::ranges::any_of(options_.input.files, [&](const host::InputFile& file) {
      return file.stream.empty() || host::find_input(inputs_, file.stream) == input;
    });
  }

  /// What the input brings of a stream takes the place of what is kept of it from then on.
  void add_source(const ir::Source& source) {
    const std::uint32_t input = position_of(inputs_, source.name).value();
    const StreamState* stream = source.loading ? nullptr : contents_.find(source.name);
    if (stream != nullptr && source.optional) {
      journey_.report.notes.push_back(
          fmt::format("the queries insert into {}, so what is kept of it is not read", source.name));
    } else if (stream != nullptr) {
      const bool gives_way = has_input_for(input) || source.generator;
      past_.streams.push_back({input, {kAlways, gives_way ? input_begins_.value_or(core::kNever) : core::kNever}});
      streams_.push_back(stream);
    } else if (!source.optional && !source.loading && !source.generator && !has_input_for(input)) {
      journey_.report.warnings.push_back(
          fmt::format("'{}' has kept no {}, which so had no rows", file_.path(), source.name));
    }
  }

  /// Without `--from`: where the input begins, or else what is kept.
  std::optional<core::Time> first_wanted() const {
    if (options_.history.from) return options_.history.from;
    if (other_.source) return options_.input.start ? options_.input.start : input_begins_;
    if (options_.input.start) return options_.input.start;
    if (!std::ranges::all_of(streams_, &StreamState::has_lost_rows)) return std::nullopt;
    return std::ranges::min(streams_, {}, &StreamState::kept_from)->kept_from;
  }

  void choose_times() {
    const std::optional<core::Time> from = journey_.from = first_wanted();
    if (from && options_.history.until && *options_.history.until <= *from && options_.history.from)
      throw Failure(Exit::usage, "--until must lie after --from");
    const core::Time origin = std::min(contents_.start, input_begins_.value_or(core::kNever));
    const std::optional<core::Time> horizon = horizon_of(graph_);
    core::Time start = from ? std::min(origin, *from) : origin;
    if (from && *from > origin && horizon) start = std::max(origin, *from - *horizon);
    if (from && (options_.history.cold || options_.input.start || streams_.empty())) start = *from;
    if (from && *from < origin && origin != core::kNever && !options_.input.start) start = origin;
    if (start != core::kNever) journey_.start = past_.range.from = start;
    if (options_.history.from && *from > contents_.reached && !other_.source && !options_.history.follow &&
        contents_.reached != kAlways)
      journey_.report.warnings.push_back(
          fmt::format("'{}' ends at {}", file_.path(), spell_instant(contents_.reached)));
    if (options_.history.from || other_.source) warn_of_expired_rows(start);
  }

  void warn_of_expired_rows(core::Time start) {
    for (const StreamState* stream : streams_) {
      if (!stream->has_lost_rows() || stream->kept_from <= start) continue;
      journey_.report.warnings.push_back(
          fmt::format("the rows of {} before {} have expired, so results that depend on them are not as they were",
                      stream->name, spell_instant(stream->kept_from)));
    }
  }

  const ir::Graph& graph_;
  const RunOptions& options_;
  const host::Inputs inputs_;
  host::Database file_;
  const host::history::Contents contents_;
  host::history::BegunInput other_;
  std::optional<core::Time> input_begins_;
  std::vector<const StreamState*> streams_;
  host::history::PastOptions past_;
  Journey journey_;
};

}  // namespace

Journey travel(const Program& program, const RunOptions& options, host::Inputs inputs,
               std::unique_ptr<host::BatchSource> input) {
  return Traveller(program, options, inputs, std::move(input)).set_out();
}

}  // namespace eplc::driver
