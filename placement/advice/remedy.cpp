#include "placement/advice/remedy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "placement/model/verdict.h"

namespace eplc::placement {
namespace {

constexpr Budget kForAdvice{3'000'000, 150'000'000};
/// It ends with the first plan that it finds.
constexpr Budget kForAnyPlan{0, 300'000'000, 1};
constexpr std::size_t kMostRemedies = 3;
/// Dropping a requirement counts as much as multiplying a limit by this.
constexpr double kDropping = 1000;

struct Remedy {
  std::vector<Change> changes;
  /// The product of the factors by which it moves limits.
  double size = 1;
};

class Doctor {
 public:
  Doctor(Study& study, const Restriction& restriction)
      : study_(study), catalog_(study.catalog), restriction_(restriction) {}

  /// Requirements that no placement meets come first, since limits can only be judged without them.
  std::vector<Remedy> remedies(int depth) {
    const SearchResult unlimited = search(catalog_, least_offence(true), kForAdvice);
    if (!unlimited.found()) return {};
    if (unlimited.best.value > 0) return after_dropping(unlimited.best, depth);
    const std::vector<std::size_t> limits = limits_at_stake();
    for (const std::size_t limit : limits) try_aim(least_use_of({limit}));
    if (objections.empty()) try_aim(least_use_of(limits));
    try_aim(least_offence(false));
    try_patience();
    return std::move(found_);
  }

  /// To the nearest miss.
  std::vector<Objection> objections;

 private:
  Aim aim_in(const Study& study) const {
    Aim aim = Aim::least(study.catalog.measures, ir::index(Objective::battery));
    if (restriction_) restriction_(study, aim);
    return aim;
  }

  Aim least_offence(bool without_limits) const {
    Aim aim = aim_in(study_);
    std::ranges::fill(aim.weights, 0);
    aim.waived.assign(aim.waived.size(), without_limits);
    aim.offence_weight = 1;
    return aim;
  }

  Aim least_use_of(const std::vector<std::size_t>& limits) const {
    Aim aim = aim_in(study_);
    std::ranges::fill(aim.weights, 0);
    for (const std::size_t limit : limits) {
      aim.weights[limit] = 1;
      aim.waived[limit] = true;
    }
    return aim;
  }

  /// Those that the cheapest plan without limits breaks, or one of the two extremes.
  std::vector<std::size_t> limits_at_stake() {
    Aim aim = aim_in(study_);
    aim.waived.assign(aim.waived.size(), true);
    std::vector<Candidate> samples{search(catalog_, aim, kForAdvice).best};
    const Scheme* scheme = samples.front().scheme != nullptr ? samples.front().scheme : &catalog_.schemes.front();
    for (const Placement& placement : {scheme->space.raw(), scheme->space.eager()})
      samples.push_back(judge(*scheme, placement, aim, catalog_.measures));
    std::vector<std::size_t> limits;
    for (std::size_t limit = Measures::kFirstLimit; limit < catalog_.measures.size(); ++limit) {
      const auto breaks = [&](const Candidate& sample) {
        return sample.scheme != nullptr && sample.measures[limit] > kFull;
      };
      if (std::ranges::any_of(samples, breaks)) limits.push_back(limit);
    }
    return limits;
  }

  static std::optional<Remedy> remedy_for(const std::vector<Objection>& wrongs) {
    Remedy remedy;
    for (const Objection& wrong : wrongs) {
      if (!wrong.change) return std::nullopt;
      if (std::ranges::find(remedy.changes, wrong.change->text, &Change::text) != remedy.changes.end()) continue;
      remedy.changes.push_back(*wrong.change);
      remedy.size *= wrong.excess > 1 ? wrong.excess : kDropping;
    }
    return remedy;
  }

  std::vector<Objection> wrong_with(const Candidate& candidate) {
    return objections_to(*candidate.scheme, candidate.placement, catalog_.bans_of(candidate.scheme->space));
  }

  bool fits(Study* study) const {
    return study != nullptr && search(study->catalog, aim_in(*study), kForAnyPlan).found();
  }

  void try_aim(const Aim& aim) {
    const SearchResult miss = search(catalog_, aim, kForAdvice);
    if (!miss.found()) return;
    std::vector<Objection> wrongs = wrong_with(miss.best);
    const auto remedy = remedy_for(wrongs);
    const bool works = remedy && !remedy->changes.empty() && fits(study_.after(remedy->changes).get());
    const auto is_larger = [&](const Remedy& other) { return other.size > remedy->size; };
    if (objections.empty() || (works && std::ranges::all_of(found_, is_larger))) objections = std::move(wrongs);
    if (works) found_.push_back(*remedy);
  }

  std::vector<Remedy> after_dropping(const Candidate& miss, int depth) {
    objections = wrong_with(miss);
    std::erase_if(objections, [](const Objection& objection) { return objection.kind > Objection::Kind::pin; });
    const auto first = remedy_for(objections);
    const auto changed = first ? study_.after(first->changes) : nullptr;
    if (fits(changed.get())) return {*first};
    if (changed == nullptr || depth == 0) return {};
    std::vector<Remedy> all = Doctor(*changed, restriction_).remedies(depth - 1);
    for (Remedy& remedy : all)
      remedy.changes.insert(remedy.changes.begin(), first->changes.begin(), first->changes.end());
    return all;
  }

  /// Every output may take at least that long.
  Remedy patience_of(double seconds) const {
    Remedy remedy;
    for (const Output& output : study_.variants.front().problem->outputs) {
      const double limit_s = std::max(static_cast<double>(output.limit_ms), 1.0) / 1000;
      if (limit_s >= seconds) continue;
      remedy.changes.push_back(allow_latency(output.name, seconds));
      remedy.size = std::max(remedy.size, seconds / limit_s);
    }
    return remedy;
  }

  /// Longer batches spare a battery or a link. How long they must be is found by bisection.
  void try_patience() {
    constexpr double kLongestS = 24 * 3600;
    const auto is_about_time = [](const Objection& objection) { return objection.kind == Objection::Kind::latency; };
    const auto helps = [&](double seconds) { return fits(study_.after(patience_of(seconds).changes).get()); };
    if (std::ranges::all_of(objections, is_about_time) || patience_of(kLongestS).changes.empty() || !helps(kLongestS))
      return;
    double enough = kLongestS;
    double too_little = kLongestS / patience_of(kLongestS).size;
    const double close = study_.variants.front().problem->units.size() < 200 ? 1.01 : 1.5;
    while (enough > too_little * close) {
      const double middle = std::sqrt(enough * too_little);
      (helps(middle) ? enough : too_little) = middle;
    }
    found_.push_back(patience_of(enough));
  }

  Study& study_;
  Catalog& catalog_;
  const Restriction& restriction_;
  std::vector<Remedy> found_;
};

}  // namespace

Diagnosis diagnose(Study& study, const Restriction& restriction) {
  constexpr int kDeepest = 2;
  Doctor doctor(study, restriction);
  std::vector<Remedy> remedies = doctor.remedies(kDeepest);
  std::ranges::stable_sort(remedies, {}, &Remedy::size);
  Diagnosis diagnosis{std::move(doctor.objections)};
  for (Remedy& remedy : remedies) {
    const auto is_same = [&](const std::vector<Change>& other) { return describe(other) == describe(remedy.changes); };
    if (diagnosis.remedies.size() < kMostRemedies && std::ranges::none_of(diagnosis.remedies, is_same)) {
      diagnosis.remedies.push_back(std::move(remedy.changes));
    }
  }
  return diagnosis;
}

std::string describe(const std::vector<Change>& changes) {
  constexpr std::size_t kMostSpelt = 8;
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < std::min(changes.size(), kMostSpelt); ++i) texts.push_back(changes[i].text);
  if (changes.size() > kMostSpelt) texts.push_back(fmt::format("{} more such", changes.size() - kMostSpelt));
  return fmt::format("{}", fmt::join(texts, ", and "));
}

}  // namespace eplc::placement
