// With its own header in sight, our declarations of CLP's functions are checked against it.
#define EPLC_CHECK_IMPORTS

#include "runtime/host/load/shedding.h"

#include <coin/Clp_C_Interface.h>
#include <doctest/doctest.h>

#include <random>

#include "runtime/core/operators/shed.h"
#include "runtime/host/load/clp.h"
#include "runtime/host/load/figures.h"
#include "runtime/host/load/losses.h"
#include "tests/unit/load/models.h"

namespace eplc::host {
namespace {

using doctest::Approx;
using test::borealis;

TEST_CASE("the program gives Borealis's table, and even shedding loses more") {
  const LoadModel model = borealis();
  const Shedding best = least_loss(model, model.planned_rates(), {1, 1});
  CHECK(best.fits);
  CHECK(best.keeps[0] == Approx(10.0 / 11));
  CHECK(best.keeps[1] == Approx(4.0 / 11));
  CHECK(best.loss == Approx(800.0 / 11));
  CHECK(even_keeps(model, model.planned_rates(), {1, 1}) == Keeps{0.5, 0.5});
  CHECK(least_loss(model, {1, 40, 40}, {1, 1}).keeps == Keeps{1, 1});
}

TEST_CASE("no output loses more than its curve allows, even if that is not enough") {
  LoadModel model = borealis();
  model.outputs[0].steps = {{0.1, 1}};
  model.outputs[1].steps = {{0.2, 1}};
  const Shedding best = least_loss(model, model.planned_rates(), {1, 1});
  CHECK_FALSE(best.fits);
  for (const Keeps& keeps : {best.keeps, even_keeps(model, model.planned_rates(), {1, 1})}) {
    CHECK(keeps[0] == Approx(0.9));
    CHECK(keeps[1] == Approx(0.8));
  }
}

TEST_CASE("a branch keeps no more than the drop before it") {
  LoadModel model = borealis();
  model.drops = {{"both", 0, -1, 0, 1, {{1, 1}}}, {"app1", 1, 0, 0, 1, {{1, 1}}}, {"app2", 1, 0, 0, 1, {{1, 1}}}};
  model.resources[0].per_row = {{0, 0.02}};
  model.resources[1].per_row = {{1, 0.005}, {2, 0.03}};
  model.outputs[0].drops = {1};
  model.outputs[1].drops = {2};
  const Keeps keeps = least_loss(model, model.planned_rates(), {1, 1}).keeps;
  CHECK(keeps[0] == Approx(0.5));
  CHECK(model.own_keep(1, keeps) == Approx(1));
  CHECK(model.own_keep(2, keeps) == Approx(0.5));
}

TEST_CASE("the governor keeps the limit under random steps of load, and stops when they end") {
  const LoadModel model = borealis();
  const double period = static_cast<double>(review_period(model)) / 1000;
  std::mt19937 random(1);
  for (const bool has_solver : {true, false}) {
    Governor governor(model, has_solver);
    const auto run = [&](const Rates& rates) {
      double longest = 0;
      for (int review = 0; review < 60; ++review) {
        for (const std::uint32_t source : {1, 2}) governor.arrive(source, rates[source] * period);
        governor.elapse(period);
        longest = std::max(longest, governor.wait_of(model.outputs[0]));
        governor.review(rates);
      }
      return longest;
    };
    for (int step = 0; step < 20; ++step) CHECK(run({1, 1.0 * (random() % 150), 1.0 * (random() % 150)}) < 0.5);
    run(model.planned_rates());
    CHECK(governor.keeps()[1] == Approx(has_solver ? 4.0 / 11 : 0.5).epsilon(0.01));
    run({1, 20, 20});
    CHECK_FALSE(governor.sheds());
  }
}

TEST_CASE("a short burst is queued and not shed, and a slow neighbour is shed for") {
  const LoadModel model = borealis();
  Governor governor(model, true);
  governor.arrive(2, 5);
  governor.review({1, 0, 100});
  CHECK_FALSE(governor.sheds());
  governor.elapse(1);
  governor.hear(1, {4, 1, 0.3});
  governor.review({1, 20, 20});
  CHECK(model.usage(1, {1, 20, 20}, governor.keeps()) < 0.25);
}

TEST_CASE("a drop is never a row off its share, and favours none of devices that take turns") {
  for (const float keep : {0.1F, 0.5F, 0.909F}) {
    core::Shedder shedder;
    int kept[10] = {};
    double worst = 0;
    for (int row = 0; row < 100'000; ++row) {
      kept[row % 10] += shedder.keeps(keep, 7) ? 1 : 0;
      worst = std::max(worst, std::abs(static_cast<double>(shedder.counts().dropped) - ((row + 1) * (1.0 - keep))));
    }
    CHECK(worst < 1.01);
    for (const int device : kept) CHECK(device == Approx(10'000 * keep).epsilon(0.1));
  }
}

TEST_CASE("a semantic drop keeps the best rows, and its share also of values that only rise") {
  std::mt19937 random(2);
  core::SemanticShedder mixed;
  core::SemanticShedder rising;
  float best_lost = 0;
  for (int row = 0; row < 20'000; ++row) {
    const auto worth = static_cast<float>(random() % 1000);
    if (!mixed.keeps(0.3F, 7, worth) && row > 200) best_lost = std::max(best_lost, worth);
    rising.keeps(0.3F, 7, static_cast<float>(row));
  }
  CHECK(best_lost < 880);
  for (const core::SemanticShedder* shedder : {&mixed, &rising})
    CHECK(static_cast<double>(shedder->counts().dropped) == Approx(14'000).epsilon(0.01));
  const core::WorthPoint curve[] = {{0, 1}, {10, 0}, {20, 4}};
  CHECK(core::worth_of(15.0, curve) == 2);
  CHECK(core::worth_of(-5.0, curve) == 1);
  CHECK(core::worth_of({}, curve) < 0);
}

TEST_CASE("a result is marked for as long as its window holds the time of the loss") {
  LoadModel model = borealis();
  Losses losses(model);
  for (const DropSetting& setting : {DropSetting{0, 0, 100, 1}, {0, 1000, 100, 0.5}, {0, 2000, 100, 1}})
    losses.note(setting);
  Bytes saved;
  Encoder out(saved);
  losses.save(out);
  Decoder in(bytes_of(saved));
  Losses restored(model);
  restored.restore(in);
  LoadModel::Output& output = model.outputs[0];
  CHECK(restored.shed_of(output, 1500) == Approx(0.5));
  CHECK(restored.shed_of(output, 2000) == 0);
  output.memory_ms = 4000;
  CHECK(restored.shed_of(output, 4000) == Approx(0.125));
  CHECK(restored.shed_of(output, 6000) == Approx(0));
  output.memory_ms = 0;
  output.memory_rows = 125;
  CHECK(restored.shed_of(output, 3000) == Approx(25.0 / 150));
}

TEST_CASE("a long history of losses keeps its total") {
  LoadModel model = borealis();
  model.outputs[0].memory_ms = 1e15;
  Losses losses(model);
  for (core::Time n = 0; n < 20'000; ++n) losses.note({0, n * 100, 100, n % 2 == 0 ? 1 : 0.5});
  CHECK(losses.shed_of(model.outputs[0], 2'000'000) == Approx(0.25));
}

TEST_CASE("figures cross a link, pool over a class, and are refused when cut short") {
  const LoadModel model = borealis();
  Figures device(model);
  device.rates[1] = 40;
  device.strains[0] = Strain{2, 1, 0.5};
  Bytes bytes;
  Encoder out(bytes);
  device.write(out);
  Figures heard(model);
  Decoder in(bytes_of(bytes));
  heard.read(in, model);
  device.rates[1] = 20;
  device.strains[0] = Strain{3, 1, 0};
  Figures pooled(model);
  for (const Figures* one : {&heard, &device}) pooled.pool(*one, 0.5);
  CHECK(pooled.rates == decltype(pooled.rates){std::nullopt, 30, std::nullopt});
  CHECK(std::pair(pooled.strains[0]->factor, pooled.strains[0]->backlog) == std::pair(3.0, 0.5));
  bytes.pop_back();
  Decoder cut_short(bytes_of(bytes));
  CHECK_THROWS_AS(heard.read(cut_short, model), Error);
  CHECK_THROWS_AS(parse_load_model("1 1 A 1 1 1 0  5 1 0 1 0 0 1 0 0 0 0 "), UsageError);
}

}  // namespace
}  // namespace eplc::host
