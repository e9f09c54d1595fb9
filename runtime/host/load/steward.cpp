#include "runtime/host/load/steward.h"

#include <algorithm>
#include <cmath>

#include "runtime/host/change/changes.h"
#include "runtime/host/checksum.h"
#include "runtime/host/load/balancer.h"
#include "runtime/host/load/drop_keeper.h"
#include "runtime/host/load/gauges.h"
#include "runtime/host/load/linear_program.h"
#include "runtime/host/load/neighbours.h"

namespace eplc::host {
namespace {

constexpr core::Time kShortestHeartbeatMs = 5000;

/// A link that sends seldom is not woken more often for figures that stay the same.
core::Time heartbeat_of(const LoadModel& model) {
  core::Time heartbeat = kShortestHeartbeatMs;
  for (const LoadModel::Output& output : model.outputs) heartbeat = std::max(heartbeat, output.latency_ms);
  return heartbeat;
}

/// Reviews the node's load each period. What it learns and decides here is lost in a crash, and found again; what it
/// does about it are steps of `DropKeeper` and `Changes`.
class Steward final : public Duty {
 public:
  Steward(Station& station, const NodeParts& parts, DropKeeper& keeper)
      : station_(station), parts_(parts), machine_(parts.node.machine), keeper_(keeper) {
    refit();
    machine_.on_start([this] { refit(); });
    machine_.on_change([this] { refit(); });
  }

  core::Time work(core::Time now) override {
    if (cuts_.empty() || machine_.is_done()) return core::kNever;
    if (now < due_ && (watch_ || machine_.fragment() == nullptr)) return due_;
    if (machine_.fragment() != nullptr) review(now);
    return due_ = now + review_period(cuts_.front());
  }

  void measure(Metrics& metrics) const override {
    if (cuts_.size() > 1) metrics.add("cut", {}, cut_);
    if (!watch_) return;
    const LoadModel& model = cuts_[cut_];
    const Keeps keeps = keeper_.keeps();
    if (keeper_.has_drops()) metrics.add("shedding", {{"by", decider_}}, 1);
    for (std::uint32_t source = 1; source < model.sources.size(); ++source) {
      if (watch_->known.rates[source])
        metrics.add("events_per_second", {{"stream", model.sources[source].name}}, watch_->rates[source]);
    }
    for (std::uint32_t resource = 0; resource < model.resources.size(); ++resource) {
      const std::optional<Strain>& strain = watch_->known.strains[resource];
      if (!strain) continue;
      const std::string of = model.name_of(resource);
      metrics.add("load", {{"of", of}}, strain->factor * model.usage(resource, watch_->rates, keeps));
      metrics.add("backlog_seconds", {{"of", of}}, strain->backlog);
    }
    for (const LoadModel::Output& output : model.outputs) {
      metrics.add("lifetime_seconds", {{"output", output.name}},
                  (static_cast<double>(output.latency_ms) / 1000) + watch_->governor.wait_of(output));
    }
  }

 private:
  /// What holds under one cut.
  struct Watch {
    Gauges gauges;
    Governor governor;
    Figures known;
    Rates rates;
  };

  /// Takes up the models of the fragment that runs.
  void refit() {
    const bool is_other_plan = texts_ != parts_.options.load_models;
    watch_.reset();
    if (is_other_plan) read_models();
    cut_ = std::min<std::uint32_t>(parts_.changes.alternative().value_or(0), cuts_.size() - 1);
    keeper_.use(cuts_.empty() ? nullptr : &cuts_[cut_], is_other_plan);
  }

  void read_models() {
    texts_ = parts_.options.load_models;
    neighbours_.reset();
    cuts_.clear();
    for (const std::string& text : texts_) cuts_.push_back(parse_load_model(text));
    if (cuts_.empty()) return;
    const std::string& name = parts_.options.keys.name;
    node_ = cuts_.front().node_named(name.substr(0, name.find('/')));
    machine_.takes_short_turns = true;
    if (Downlinks* downlinks = parts_.node.downlinks) downlinks->limit_turns(review_period(cuts_.front()) / 4);
    const ByteView first = bytes_of(texts_.front());
    neighbours_.emplace(parts_.node, cuts_.front(), crc32c(0, first.data, first.size), heartbeat_of(cuts_.front()));
  }

  void begin_watch() {
    const LoadModel& model = cuts_[cut_];
    watch_.emplace(Watch{Gauges(machine_, station_.loop, model, node_),
                         Governor(model, !model.drops.empty() && LinearProgram::can_be_solved()), Figures(model),
                         model.planned_rates()});
    watch_->governor.adopt(keeper_.keeps());
  }

  void review(core::Time now) {
    const Figures before = neighbours_->before(cuts_.front().nodes[node_].count);
    const Figures after = neighbours_->after();
    follow_cut(before.cut ? before.cut : after.cut);
    if (!watch_) begin_watch();
    if (!station_.is_open() || machine_.is_frozen()) return watch_->gauges.skip();
    const double span = watch_->gauges.read(now, watch_->known, watch_->rates, keeper_.keeps());
    learn(before, after, span);
    Figures onwards = watch_->gauges.headlines();
    if (parts_.changes.leads()) onwards.cut = cut_;
    onwards.wants_keeps = keeper_.has_drops() && !LinearProgram::can_be_solved();
    onwards.complete(before);
    Figures back = onwards;
    if (span > 0) balance(now);
    back.keeps = shed(after.keeps, before.wants_keeps);
    back.complete(after);
    prefer_totals(back, after);
    neighbours_->tell(now, onwards, back);
  }

  /// A node whose own fragment is the same under all cuts still has to know where the work is.
  void follow_cut(std::optional<std::uint32_t> heard) {
    if (parts_.changes.leads() || !heard || *heard == cut_ || *heard >= cuts_.size()) return;
    cut_ = *heard;
    watch_.reset();
  }

  /// A device of a class sees a part of each stream, and the nodes after it more.
  void prefer_totals(Figures& figures, const Figures& after) const {
    for (std::size_t i = 0; cuts_.front().nodes[node_].count > 1 && i < after.rates.size(); ++i) {
      if (after.rates[i]) figures.rates[i] = after.rates[i];
    }
  }

  void learn(const Figures& before, const Figures& after, double span) {
    auto& [gauges, governor, known, rates] = *watch_;
    known = gauges.figures();
    known.complete(before);
    known.complete(after);
    prefer_totals(known, after);
    for (std::uint32_t resource = 0; resource < known.strains.size(); ++resource)
      governor.hear(resource, known.strains[resource].value_or(Strain()));
    for (std::uint32_t source = 1; source < rates.size(); ++source) {
      const LoadModel::Source& planned = cuts_[cut_].sources[source];
      rates[source] = known.rates[source].value_or(cuts_[cut_].nodes[planned.node].has_program ? 0 : planned.rate);
      governor.arrive(source, rates[source] * span);
    }
    governor.elapse(span);
  }

  /// Gives the keeps that it has worked out for senders without a solver, if any ask.
  Keeps shed(const Keeps& advised, bool is_asked) {
    Governor& governor = watch_->governor;
    const bool has_solver = (is_asked || keeper_.has_drops()) && LinearProgram::can_be_solved();
    decider_ = has_solver ? "solver" : advised.empty() ? "even_shares" : "receiver";
    if (!has_solver && !advised.empty()) {
      governor.adopt(advised);
    } else if (has_solver || keeper_.has_drops()) {
      if (!parts_.changes.is_busy() || governor.sheds()) governor.review(watch_->rates);
    } else {
      governor.adopt(keeper_.keeps());
    }
    if (keeper_.has_drops()) keeper_.set(governor.keeps(), watch_->rates);
    return is_asked && has_solver ? governor.keeps() : Keeps();
  }

  /// It goes by the load with nothing shed, and acts before the governor would.
  void balance(core::Time now) {
    Changes& changes = parts_.changes;
    if (!changes.leads() || changes.is_busy() || changes.alternative() != cut_ || cuts_.size() < 2) return;
    std::vector<Strain> strains;
    for (const std::optional<Strain>& strain : watch_->known.strains) strains.push_back(strain.value_or(Strain()));
    const std::vector<double> peaks = peaks_of(cuts_, cut_, watch_->rates, strains);
    const std::optional<std::uint32_t> chosen = balancer_.choose(now, cut_, peaks, watch_->governor.is_queueing());
    if (!chosen || !changes.switch_to(*chosen)) return;
    const auto percent = [&](std::uint32_t cut) { return std::to_string(std::lround(100 * peaks[cut])) + "%"; };
    say("note", "moving operators to cut " + std::to_string(*chosen) + ", where the highest load should be " +
                    percent(*chosen) + " and not " + percent(cut_));
  }

  Station& station_;
  const NodeParts parts_;
  Machine& machine_;
  DropKeeper& keeper_;

  /// The plan's own cut comes first.
  std::vector<std::string> texts_;
  std::vector<LoadModel> cuts_;
  std::uint32_t cut_ = 0;
  std::uint32_t node_ = 0;
  std::optional<Neighbours> neighbours_;
  std::optional<Watch> watch_;
  Balancer balancer_;
  const char* decider_ = "solver";
  core::Time due_ = 0;
};

}  // namespace

void add_steward(const NodeParts& parts) {
  Station& station = parts.node.station;
  station.add<Steward>("load", parts, station.add<DropKeeper>("drops", parts.node, parts.results));
}

}  // namespace eplc::host
