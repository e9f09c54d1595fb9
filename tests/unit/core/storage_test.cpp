#include <doctest/doctest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <string>

#include "runtime/core/aggregate/groups.h"
#include "runtime/core/storage/map.h"
#include "runtime/core/storage/number_bag.h"
#include "runtime/core/storage/ring.h"
#include "runtime/core/storage/timers.h"
#include "runtime/core/storage/tree.h"
#include "tests/unit/core/counting_env.h"

namespace eplc::core {
namespace {

Single<String> key_of(const std::string& text) { return {Text{text.data(), static_cast<std::uint32_t>(text.size())}}; }

TEST_CASE_TEMPLATE("a ring is a deque", Queue, Ring<int, kGrowing>, Ring<int, 1000>, Ring<int, 1024>) {
  CountingEnv env;
  std::mt19937 random(1);
  Queue ring;
  std::deque<int> model;
  for (int i = 0; i < 4000; ++i) {
    const unsigned dice = random() % 9;
    if (dice < 5 || model.empty()) {
      REQUIRE(ring.push(env, i));
      model.push_back(i);
    } else if (dice < 8) {
      ring.pop_front(env);
      model.pop_front();
    } else {
      ring.pop_back(env);
      model.pop_back();
    }
  }
  REQUIRE(ring.size() == model.size());
  for (std::uint32_t i = 0; i < ring.size(); ++i) REQUIRE(ring[i] == model[i]);
  dispose(env, ring);
  CHECK(env.taken == 0);
}

TEST_CASE("a full map keeps its keys, counts the refused one, and has room again after a removal") {
  CountingEnv env;
  Map<Single<String>, int, 2> map;
  const Slot a = map.find_or_add(env, key_of("a"));
  map[a] = 7;
  CHECK(map.find_or_add(env, key_of("b")) != kNoSlot);
  CHECK(map.find_or_add(env, key_of("c")) == kNoSlot);
  CHECK(env.stats.lost[EPLC_LOSS_TOO_MANY_KEYS] == 1);
  CHECK(map[map.find(key_of("a"))] == 7);
  map.remove(env, a);
  CHECK(map[map.find_or_add(env, key_of("c"))] == 0);
  dispose(env, map);
  CHECK(env.taken == 0);
}

TEST_CASE("a map saved under growing storage loads under fixed storage, if it fits") {
  CountingEnv env;
  std::mt19937 random(2);
  Map<Single<String>, int, kGrowing> map;
  std::map<std::string, int> model;
  for (int i = 0; i < 3000; ++i) {
    const std::string key = "key " + std::to_string(random() % 200);
    const Slot slot = map.find_or_add(env, key_of(key));
    REQUIRE(++map[slot] == ++model[key]);
    if (random() % 3 != 0) continue;
    map.remove(env, slot);
    model.erase(key);
  }
  Map<Single<String>, int, 200> fixed;
  REQUIRE(transplant(env, map, fixed) == EPLC_OK);
  CHECK(fixed.size() == model.size());
  for (const auto& [key, count] : model) REQUIRE(fixed[fixed.find(key_of(key))] == count);
  Map<Single<String>, int, 10> small;
  CHECK(transplant(env, map, small) == EPLC_NO_ROOM);
  dispose(env, map);
  dispose(env, fixed);
  dispose(env, small);
  CHECK(env.taken == 0);
}

TEST_CASE("an index finds the slots of a hash oldest first, through growth and removal") {
  CountingEnv env;
  Index<kGrowing> index;
  for (Slot slot = 0; slot < 300; ++slot) index.add(env, slot, hash_of(slot % 7));
  for (Slot slot = 0; slot < 300; slot += 2) index.remove(slot);
  std::vector<Slot> found;
  std::vector<Slot> wanted;
  for (const Slot slot : index.find(hash_of(3))) found.push_back(slot);
  for (Slot slot = 3; slot < 300; slot += 14) wanted.push_back(slot);
  CHECK(found == wanted);
  dispose(env, index);
}

TEST_CASE("a tree is a sorted multiset") {
  CountingEnv env;
  std::mt19937 random(3);
  Tree<Single<Int>, kGrowing> tree;
  std::vector<int> model;
  for (int i = 0; i < 3000; ++i) {
    const int value = static_cast<int>(random() % 100);
    const auto at = std::ranges::lower_bound(model, value);
    if (random() % 2 == 0) {
      tree.add(env, {value});
      model.insert(at, value);
    } else {
      tree.remove(env, {value});
      if (at != model.end() && *at == value) model.erase(at);
    }
    REQUIRE(tree.size() == model.size());
    if (!model.empty()) REQUIRE(tree[i % model.size()].value.value == model[i % model.size()]);
  }
  dispose(env, tree);
  CHECK(env.taken == 0);
}

TEST_CASE("a bag of numbers stays sorted as it swells and empties, and is saved as a tree") {
  CountingEnv env;
  std::mt19937 random(5);
  NumberBag<Double> bag;
  std::vector<double> model;
  for (int i = 0; i < 24000; ++i) {
    if (model.empty() || random() % 8 < (i % 12000 < 6000 ? 7U : 1U)) {
      const double value = static_cast<double>(random() % 20000) - 5000.5;
      bag.add(env, {value});
      model.insert(std::ranges::lower_bound(model, value), value);
    } else {
      const auto gone = model.begin() + static_cast<std::ptrdiff_t>(random() % model.size());
      bag.remove(env, {*gone});
      model.erase(gone);
    }
    REQUIRE(bag.size() == model.size());
    if (model.empty()) continue;
    for (const std::size_t n : {model.size() / 2, model.size() - 1}) REQUIRE(bag[n].value.value == model[n]);
    const auto [lower, upper] = bag.middle();
    REQUIRE(lower.value.value == model[(model.size() - 1) / 2]);
    REQUIRE(upper.value.value == model[model.size() / 2]);
    if (i != 500) continue;
    Tree<Single<Double>, 500> tree;
    REQUIRE(transplant(env, bag, tree) == EPLC_OK);
    for (std::uint32_t n = 0; n < model.size(); ++n) REQUIRE(tree[n].value.value == model[n]);
  }
  dispose(env, bag);
  CHECK(env.taken == 0);
}

TEST_CASE("lingering groups take bounded room, and none in saved state") {
  CountingEnv env;
  Groups<Single<Int>, int, kGrowing, Lifetime::lingering> groups;
  for (int key = 0; key < 50000; ++key) {
    groups[groups.count(env, Change::insert, {key})] = key;
    if (key >= 3) groups.count(env, Change::remove, {key - 3});
  }
  CHECK(env.taken < 1 << 20);
  Groups<Single<Int>, int, 3, Lifetime::rows> small;
  REQUIRE(transplant(env, groups, small) == EPLC_OK);
  CHECK(small[small.find({49998})] == 49998);
  dispose(env, groups);
  CHECK(env.taken == 0);
}

TEST_CASE("timers fall due by time and then by rank") {
  CountingEnv env;
  std::mt19937 random(4);
  Timers<64> timers;
  std::vector<Time> model(64, kNever);
  for (int i = 0; i < 3000; ++i) {
    const Slot slot = random() % model.size();
    model[slot] = random() % 3 == 0 ? kNever : static_cast<Time>(random() % 20);
    timers.set(env, slot, model[slot], slot);
    const auto first = std::ranges::min_element(model);
    REQUIRE(timers.deadline() == *first);
    if (*first != kNever) REQUIRE(timers.first() == first - model.begin());
  }
}

TEST_CASE("a string that is longer than a block is refused whole") {
  Env env;
  BlockPool<2, 4> pool;
  env.allocator = pool.allocator();
  String fits = text("abcd");
  String too_long = text("abcde");
  CHECK(keep(env, fits));
  CHECK_FALSE(keep(env, too_long));
  CHECK_FALSE(too_long.present);
  CHECK(env.stats.lost[EPLC_LOSS_TEXT_TOO_LONG] == 1);
}

}  // namespace
}  // namespace eplc::core
