#include "runtime/host/load/drop_keeper.h"

#include <cmath>

#include "runtime/host/load/mark.h"

namespace eplc::host {
namespace {

/// A smaller change of a share is not worth a step.
constexpr double kLeastChange = 0.004;

}  // namespace

DropKeeper::DropKeeper(Station& station, Assembly& node, Results& results) : station_(station), machine_(node.machine) {
  node.senders.on_note(kShedNote, [this](Decoder note) {
    if (model_ != nullptr) take(DropSetting::read(note));
  });
  results.mark = [this](eplc_result& result) {
    if (result.output < outputs_.size() && outputs_[result.output] != nullptr)
      losses_->mark(*outputs_[result.output], result);
  };
}

void DropKeeper::use(const LoadModel* model, bool is_other_plan) {
  model_ = model;
  outputs_.clear();
  if (model == nullptr) return losses_.reset();
  if (is_other_plan) losses_.emplace(*model);
  for (const core::OutputInfo& info : outputs_of(machine_.descriptor())) {
    const LoadModel::Output* output = model->output_named(info.name);
    outputs_.push_back(output != nullptr && !output->drops.empty() ? output : nullptr);
  }
  impose();
}

Keeps DropKeeper::keeps() const {
  Keeps keeps;
  for (std::uint32_t drop = 0; drop < model_->drops.size(); ++drop) keeps.push_back(losses_->keep(drop));
  return keeps;
}

const eplc_drops* DropKeeper::counts_of(std::uint32_t drop) const {
  const core::SheddingInfo* shedding = machine_.descriptor().shedding;
  return shedding != nullptr && machine_.fragment() != nullptr ? shedding->drops(machine_.fragment(), drop) : nullptr;
}

bool DropKeeper::has_drops() const { return machine_.descriptor().shedding != nullptr; }

/// A receiver starts its clock by the first frame of each sender, so no note should come before that without need.
bool DropKeeper::has_greeted() const {
  const std::vector<Uplink*>& uplinks = machine_.uplinks();
  return std::all_of(uplinks.begin(), uplinks.end(), [](const Uplink* uplink) { return uplink->frames() > 0; });
}

void DropKeeper::set(const Keeps& wanted, const Rates& rates) {
  for (std::uint32_t drop = 0; drop < wanted.size(); ++drop) {
    if (counts_of(drop) == nullptr) continue;
    const std::int32_t parent = model_->drops[drop].parent;
    const double now = losses_->keep(drop);
    double keep = std::min(wanted[drop], parent < 0 ? 1 : losses_->keep(parent));
    if (keep < 1 && std::abs(keep - now) < kLeastChange * now) keep = now;
    const DropSetting setting{drop, machine_.now(), model_->rows_at(drop, rates), keep};
    if (!losses_->is_news(setting) || (keep == now && !has_greeted())) continue;
    Bytes fields;
    Encoder out(fields);
    setting.write(out);
    station_.ledger.step(*this, fields);
  }
}

void DropKeeper::apply(Decoder& step) {
  Decoder fields(step.bytes());
  take(DropSetting::read(fields));
}

/// The note goes before any row that the setting bears on.
void DropKeeper::take(const DropSetting& setting) {
  if (!losses_->is_news(setting)) return;
  losses_->note(setting);
  impose();
  Bytes note{kShedNote};
  Encoder out(note);
  setting.write(out);
  for (std::uint32_t i = 0; i < machine_.uplinks().size(); ++i) {
    if (model_->has_program(machine_.links().uplinks[i].node)) machine_.uplinks()[i]->put(bytes_of(note), true, false);
  }
}

void DropKeeper::impose() {
  const Keeps in_force = keeps();
  for (std::uint32_t drop = 0; drop < in_force.size(); ++drop) {
    if (counts_of(drop) != nullptr)
      machine_.descriptor().shedding->set_keep(machine_.fragment(), drop, model_->own_keep(drop, in_force), INT64_MIN);
  }
}

void DropKeeper::save(Encoder& state) {
  if (losses_) losses_->save(state);
}

void DropKeeper::restore(Decoder& state) {
  if (!losses_) return;
  if (!state.at_end()) losses_->restore(state);
  impose();
}

void DropKeeper::measure(Metrics& metrics) const {
  for (std::uint32_t drop = 0; model_ != nullptr && drop < model_->drops.size(); ++drop) {
    const std::string number = std::to_string(drop);
    const std::string& outputs = model_->drops[drop].name;
    const eplc_drops* counts = counts_of(drop);
    if (counts == nullptr) continue;
    metrics.add("drop_keep", {{"drop", number}, {"for", outputs}}, losses_->keep(drop));
    metrics.add("drop_offered_total", {{"drop", number}, {"for", outputs}}, counts->offered);
    metrics.add("drop_shed_total", {{"drop", number}, {"for", outputs}}, counts->dropped);
  }
  for (const LoadModel::Output* output : outputs_) {
    if (output != nullptr && machine_.fragment() != nullptr)
      metrics.add("shed", {{"output", output->name}}, losses_->shed_of(*output, machine_.now()));
  }
}

}  // namespace eplc::host
