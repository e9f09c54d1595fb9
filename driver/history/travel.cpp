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
    check_range();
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
    } else if (!source.optional && !source.loading && !(source.generator && other_.source) && !has_input_for(input)) {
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

  /// Where the clock has to begin for the results from `from` on to be those of a run from `origin`.
  core::Time warm_start(core::Time origin, std::optional<core::Time> from) const {
    const std::optional<core::Time> horizon = horizon_of(graph_);
    return from && horizon ? std::max(origin, *from - *horizon) : origin;
  }

  void choose_times() {
    const std::optional<core::Time> from = journey_.from = first_wanted();
    const core::Time origin = std::min(contents_.start, input_begins_.value_or(core::kNever));
    if (from && (options_.input.start || streams_.empty())) {
      journey_.start = from;
    } else if (from && options_.history.cold) {
      journey_.start = origin == core::kNever ? *from : std::max(origin, *from);
    } else if (origin != core::kNever) {
      journey_.start = warm_start(origin, from);
    }
    past_.range.from = journey_.start.value_or(kAlways);
    if (options_.history.from || other_.source) warn_of_expired_rows(past_.range.from);
  }

  void check_range() {
    const HistoryOptions& asked = options_.history;
    if (asked.from && asked.until && *asked.until <= *asked.from)
      throw Failure(Exit::usage, "--until must lie after --from");
    if (contents_.reached == kAlways || other_.source || asked.follow) return;
    if (asked.from > contents_.reached || asked.until.value_or(core::kNever) <= contents_.start) {
      journey_.report.warnings.push_back(fmt::format("'{}' goes only from {} to {}", file_.path(),
                                                     spell_instant(contents_.start), spell_instant(contents_.reached)));
    }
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
