#include "runtime/host/change/changes.h"

#include <algorithm>

#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

enum class ChangeStep : std::uint8_t { prepare, promise, commit, abort, cut, ask };

constexpr core::Time kLongestAskMs = 250;
constexpr core::Time kPromisePatienceMs = 10'000;

std::uint32_t sender_count(const core::LinkInfo& links) {
  const core::DownlinkInfo* last = links.downlink_count > 0 ? &links.downlinks[links.downlink_count - 1] : nullptr;
  return last != nullptr ? last->first_sender + last->count : 0;
}

bool has_downlink(const Edition& edition, std::uint32_t id) {
  const core::LinkInfo* links = edition.descriptor != nullptr ? edition.descriptor->links : nullptr;
  return links != nullptr && std::any_of(links->downlinks, links->downlinks + links->downlink_count,
                                         [&](const auto& link) { return static_cast<std::uint32_t>(link.id) == id; });
}

}  // namespace

Changes::Changes(Station& station, Machine& machine, Senders& senders, Editions& editions, Outfit& outfit)
    : station_(station), machine_(machine), senders_(senders), editions_(editions), outfit_(outfit) {
  senders.expects_link = [this](std::uint32_t id) { return expects_link(id); };
  machine.on_advice(Advice::change, [this](std::uint32_t uplink, Decoder advice) {
    if (change_ && machine_.is_frozen() && courier_.take_piece(*change_, uplink, advice)) ask_at_ = 0;
  });
}

/// A sender greets with its new id as soon as it has cut its link.
bool Changes::expects_link(std::uint32_t id) const {
  const std::vector<Edition>& built_in = editions_.built_in();
  return has_downlink(next_, id) ||
         (alternative() &&
          std::any_of(built_in.begin(), built_in.end(), [&](const Edition& one) { return has_downlink(one, id); }));
}

Standing Changes::standing() const {
  using Phase = Standing::Phase;
  const bool has_promised = machine_.threshold().cut().kind == Cut::Kind::promised;
  Standing standing{editions_.running().program(),
                    !change_        ? Phase::idle
                    : is_committed_ ? Phase::committed
                    : has_promised  ? Phase::promised
                                    : Phase::prepared,
                    change_ ? change_->id : 0, completed_, pause_us_};
  for (const auto& [number, name] : senders_.names()) standing.senders.push_back(name);
  return standing;
}

void Changes::prepare(const Change& change, ByteView shared_object) {
  if (change_ && change_->id == change.id) return;
  if (change_) throw Error("another change is under way");
  if (change.from != editions_.running().program()) throw Error("it runs another program than the change begins with");
  if (change.to.empty() || change.to.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw Error("the change names no program");
  editions_.learn(change.to, shared_object);
  const Edition next = editions_.edition_after(change);
  check(change, next);
  if (const StateFolder* folder = station_.ledger.folder()) folder->store(Editions::file_of(change.to), shared_object);
  Bytes bytes;
  Encoder out(bytes);
  put(out, change);
  station_.ledger.step(*this, ChangeStep::prepare, bytes,
                       reads_more(machine_.inputs(), *next.descriptor) ? outfit_.waiting_rows().second : INT64_MIN);
}

void Changes::check(const Change& change, const Edition& next) {
  if (outfit_.options().retired || machine_.is_done() || machine_.has_finished()) throw Error("its input has ended");
  const NodeOptions options = editions_.options_for(next);
  check_fitness(machine_, outfit_.options(), change, next, options);
  outfit_.check(*next.descriptor, options);
}

void Changes::require_prepared(std::uint64_t id) const {
  if (!change_ || change_->id != id) throw Error("it has not prepared that change");
}

core::Time Changes::promise(std::uint64_t id) {
  require_prepared(id);
  if (machine_.threshold().cut().is_at_time()) return machine_.threshold().cut().time;
  const core::LinkInfo& links = machine_.links();
  if (links.seams == nullptr || (links.downlink_count > 0 && links.seams->stop_at == nullptr))
    throw Error("it cannot stop at an agreed time, since it receives columns");
  if (is_committed_ || machine_.has_finished()) throw Error("it can no longer stop at an agreed time");
  const core::Time reached = std::max(machine_.fragment() != nullptr ? machine_.now() : INT64_MIN, last_narrow_row_);
  const core::Time time = reached == INT64_MIN ? reached : reached + 1;
  station_.ledger.step(*this, ChangeStep::promise, time);
  return time;
}

void Changes::commit(std::uint64_t id, core::Time time) {
  if (completed_ == id) return;
  require_prepared(id);
  if (is_committed_) return;
  const Cut& promised = machine_.threshold().cut();
  if (time == core::kNever ? promised.kind != Cut::Kind::none || !change_->senders.empty()
                           : promised.kind != Cut::Kind::promised || time < promised.time)
    throw Error("it cannot cut there");
  if (machine_.has_finished()) throw Error("its input has ended");
  station_.ledger.step(*this, ChangeStep::commit, id, time == core::kNever ? Cut::Kind::none : Cut::Kind::agreed, time);
}

void Changes::abort(std::uint64_t id) {
  follow_barriers();
  if (completed_ == id || (is_committed_ && change_->id == id)) throw Error("the change has been committed");
  if (change_ && change_->id == id) station_.ledger.step(*this, ChangeStep::abort);
}

std::optional<std::uint32_t> Changes::alternative() const {
  for (std::uint32_t n = 0; n < editions_.built_in().size(); ++n) {
    if (editions_.built_in()[n].descriptor == editions_.running().descriptor) return n;
  }
  return std::nullopt;
}

bool Changes::leads() const {
  return !editions_.built_in_changes().empty() && editions_.built_in_changes().front().senders.empty();
}

bool Changes::switch_to(std::uint32_t alternative) {
  if (alternative != 0 && steady_now() < home_until_) return false;
  if (change_ || !leads() || alternative >= editions_.built_in().size() || machine_.has_finished()) return false;
  for (const Change& change : editions_.built_in_changes()) {
    if (change.from != editions_.running().program() || change.to != editions_.built_in()[alternative].program())
      continue;
    station_.ledger.step(*this, ChangeStep::commit, change.id, Cut::Kind::none, core::kNever);
    return true;
  }
  return false;
}

const Change* Changes::built_in_change(std::uint64_t id) const {
  for (const Change& change : editions_.built_in_changes()) {
    if (change.id == id && change.from == editions_.running().program()) return &change;
  }
  return nullptr;
}

void Changes::adopt(Change change, core::Time last_narrow_row) {
  next_ = editions_.edition_after(change);
  change_ = std::move(change);
  last_narrow_row_ = last_narrow_row;
  const Inputs inputs = inputs_of(machine_.descriptor());
  machine_.use_inputs(reads_more(inputs, *next_.descriptor) ? tables_.widen(inputs, *next_.descriptor) : inputs);
}

void Changes::forget() {
  change_.reset();
  next_ = {};
  is_committed_ = false;
}

void Changes::apply(Decoder& step) {
  switch (step.number<ChangeStep>()) {
    case ChangeStep::prepare: {
      Decoder change(step.bytes());
      return adopt(take_change(change), step.number<core::Time>());
    }
    case ChangeStep::promise:
      return machine_.move_threshold({Cut::Kind::promised, step.number<core::Time>()});
    case ChangeStep::commit: {
      const std::uint64_t id = step.number();
      if (!change_ || change_->id != id) adopt(*built_in_change(id), INT64_MIN);
      is_committed_ = true;
      const Cut where{step.number<Cut::Kind>(), step.number<core::Time>()};
      machine_.move_threshold(where);
      // A merge waits for every sender to say that it has come that far.
      if (where.kind == Cut::Kind::agreed && where.time != INT64_MIN && change_->senders.empty())
        machine_.start(where.time);
      return;
    }
    case ChangeStep::abort:
      forget();
      machine_.move_threshold({});
      return machine_.use_inputs(inputs_of(machine_.descriptor()));
    case ChangeStep::cut:
      return run_to_cut() ? cut() : void();
    case ChangeStep::ask:
      return courier_.ask(*change_, step.number<std::uint32_t>());
  }
}

void Changes::begin() {
  if (change_ && machine_.is_frozen()) courier_.rename_links(*change_, *next_.descriptor);
  if (change_ || (machine_.threshold().cut().kind == Cut::Kind::none && !machine_.is_frozen())) return;
  machine_.freeze(false);
  machine_.move_threshold({});
  station_.ledger.demand_checkpoint();
}

/// Also while the station pushes back: under a steady load it may never be open when this duty has its turn.
core::Time Changes::work(core::Time now) {
  if (station_.ledger.is_stuck()) return core::kNever;
  follow_barriers();
  if (now < home_until_) switch_to(0);
  if (!is_committed_) return mind_promise(now);
  if (!machine_.is_frozen() && may_be_at_cut()) station_.ledger.step(*this, ChangeStep::cut);
  if (!machine_.is_frozen()) return core::kNever;
  if (const std::optional<std::uint32_t> uplink = courier_.missing_parcel(*change_)) return fetch(*uplink, now);
  swap();
  return now;
}

/// Another node may have committed, so this one cannot take its promise back. It says why it stands still.
core::Time Changes::mind_promise(core::Time now) {
  if (machine_.threshold().cut().kind != Cut::Kind::promised) return complain_at_ = core::kNever;
  if (now >= complain_at_)
    complaint_.make("its input waits for a change that was begun and never decided; run that eplc command again");
  if (now >= complain_at_ || complain_at_ == core::kNever) complain_at_ = now + kPromisePatienceMs;
  return complain_at_;
}

/// A barrier commits the change at its receiver. One of a switch sets aside what an operator has only prepared.
void Changes::follow_barriers() {
  for (const auto& [sender, lane] : senders_.barriers.lanes()) {
    if (is_committed_ || !lane.barrier) continue;
    const Barrier& barrier = *lane.barrier;
    if ((change_ && change_->id == barrier.change) || built_in_change(barrier.change) != nullptr) {
      return station_.ledger.step(*this, ChangeStep::commit, barrier.change,
                                  barrier.is_agreed ? Cut::Kind::agreed : Cut::Kind::at_barrier, barrier.time);
    }
    complaint_.make(senders_.names().at(sender) + " has made a change that was not prepared here; its frames wait");
  }
}

bool Changes::may_be_at_cut() {
  if (machine_.threshold().cut().kind == Cut::Kind::none) {
    if (outfit_.waiting_rows().first <= last_narrow_row_) return false;
    station_.ledger.step(*this, ChangeStep::commit, change_->id, Cut::Kind::here, core::kNever);
  }
  const bool has_stopped =
      machine_.descriptor().input_count == 0 || machine_.threshold().is_reached() || machine_.has_finished();
  return has_stopped && courier_.has_all_barriers(*change_);
}

bool Changes::run_to_cut() {
  const core::SeamInfo* seams = machine_.links().seams;
  const std::uint32_t own = sender_count(machine_.links());
  const bool has_one_lane = own == 1 && machine_.descriptor().input_count == 0;
  if (machine_.fragment() == nullptr || seams == nullptr || (has_one_lane && !change_->senders.empty())) return true;
  if (machine_.threshold().cut().kind == Cut::Kind::agreed) return machine_.run_to_threshold();
  std::vector<std::uint32_t> lanes = courier_.senders_in(*change_);
  lanes.push_back(own);
  return std::all_of(lanes.begin(), lanes.end(),
                     [&](std::uint32_t lane) { return seams->is_drained(machine_.fragment(), lane); });
}

void Changes::cut() {
  cut_at_ = Clock::now();
  machine_.flush();
  const Cut& where = machine_.threshold().cut();
  Barrier barrier{change_->id, machine_.start_time(), where.time, where.kind == Cut::Kind::agreed};
  if (!barrier.is_agreed && !change_->receivers.empty())
    barrier.time = machine_.fragment() != nullptr ? machine_.now() : core::kNever;
  courier_.send_barriers(*change_, barrier);
  courier_.rename_links(*change_, *next_.descriptor);
  machine_.freeze(true);
  ask_at_ = 0;
}

/// The receiver answers only once it has swapped, and an answer may be lost.
core::Time Changes::fetch(std::uint32_t uplink, core::Time now) {
  if (now < ask_at_) return ask_at_;
  ask_every_ = ask_at_ == 0 ? 2 : std::min(2 * ask_every_, kLongestAskMs);
  if (ask_at_ == 0 || !machine_.uplinks()[uplink]->has_backlog()) station_.ledger.step(*this, ChangeStep::ask, uplink);
  return ask_at_ = now + ask_every_;
}

void Changes::swap() {
  const std::optional<Estate> estate = courier_.gather(*change_);
  courier_.conclude(*change_, estate);
  NodeOptions options = editions_.options_for(next_);
  station_.ledger.change_program(options.ledger);
  editions_.go_over_to(next_);
  machine_.replace(*next_.descriptor, next_.services, estate,
                   [&] { outfit_.refit(*next_.descriptor, std::move(options)); });
  completed_ = change_->id;
  ++count_;
  has_swapped_ = true;
  forget();
}

/// The journal that needed the earlier fragments has gone with the swap's checkpoint.
void Changes::committed() {
  if (!std::exchange(has_swapped_, false)) return;
  pause_us_ = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - cut_at_).count();
  const StateFolder* folder = station_.ledger.folder();
  for (const std::string& name : folder != nullptr ? folder->names() : std::vector<std::string>()) {
    const bool is_needed =
        name == Editions::file_of(editions_.running().program()) || (change_ && name == Editions::file_of(change_->to));
    if (starts_with(name, Editions::kFilePrefix) && !is_needed) folder->remove(name);
  }
}

void Changes::save(Encoder& state) {
  editions_.save(state);
  state(completed_, count_);
  if (!change_) return;
  state(is_committed_, last_narrow_row_);
  put(state, *change_);
}

/// `Editions` has read its part before the station was made.
void Changes::restore(Decoder& state) {
  if (editions_.is_stranger()) return;
  state.bytes();
  state(completed_, count_);
  if (state.at_end()) return;
  state(is_committed_, last_narrow_row_);
  adopt(take_change(state), last_narrow_row_);
}

void Changes::measure(Metrics& metrics) const {
  metrics.add("changes_total", {}, count_);
  metrics.add("changing", {}, change_.has_value());
  if (pause_us_ > 0) metrics.add("change_pause_seconds", {}, static_cast<double>(pause_us_) / 1e6);
}

}  // namespace eplc::host
