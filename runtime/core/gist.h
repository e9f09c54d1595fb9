#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/aggregate/groups.h"
#include "runtime/core/aggregate/order.h"
#include "runtime/core/operators/join.h"
#include "runtime/core/operators/match.h"
#include "runtime/core/operators/partitions.h"
#include "runtime/core/operators/pattern.h"
#include "runtime/core/operators/sequence_match.h"
#include "runtime/core/window/retention.h"
#include "runtime/core/window/sliding.h"
#include "runtime/core/window/window.h"

namespace eplc::core {

/// Whether a row has a long of the name that a window gives its serial.
template <class Row, class = void>
inline constexpr bool kHasSerial = false;
template <class Row>
inline constexpr bool kHasSerial<Row, std::enable_if_t<std::is_same_v<decltype(Row::serial), Long>>> = true;

/// A hash of what state means. Two windows with the same rows differ in their serials and slots if one has once held
/// a row more, and yet they give the same results from here on. So a replay can stop where gists agree.
///
/// State that has no rule here is hashed whole, which is always right and at worst agrees too seldom. A rule leaves out
/// only what the rest implies or what nothing can see, and it covers a whole operator: a slot means nothing by itself.
class Gist {
 public:
  /// If serials leave the fragment, they can be seen, and it must be `exact`.
  Gist(Env& env, bool exact) : env_(env), exact_(exact) {}

  std::uint64_t value() const { return hash_; }

  /// For a fragment's `statements`.
  template <class... Parts>
  void operator()(std::uint64_t /*fingerprint*/, Parts&... parts) {
    ((exact_ ? add_saved(parts) : add(parts)), ...);
  }

 private:
  void mix(std::uint64_t value) {
    hash_ = (hash_ + value + 1) * 0x9E3779B97F4A7C15;
    hash_ = (hash_ ^ hash_ >> 32) * 0xD6E8FEB86659FD93;
    hash_ ^= hash_ >> 29;
  }

  template <class... Parts>
  void add_each(Parts&&... parts) {
    (add(const_cast<std::remove_const_t<std::remove_reference_t<Parts>>&>(parts)), ...);
  }

  template <class T>
  void add(T& part) {
    const auto add_all = [this](auto&... members) { this->add_each(members...); };
    if constexpr (std::is_floating_point_v<T>) {
      mix(bits_as<std::uint64_t>(static_cast<double>(part)));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      mix(static_cast<std::uint64_t>(part));
    } else if constexpr (std::is_array_v<T>) {
      for (auto& element : part) add(element);
    } else if constexpr (kHasParts<T>) {
      part.parts(add_all);
    } else if constexpr (kIsRow<T>) {
      T::fields(add_all, part);
    } else {
      add_saved(part);
    }
  }

  template <class T>
  void add_saved(T& part) {
    Archive counter = Archive::saving(env_, nullptr, 0);
    counter(part);
    const auto size = static_cast<std::uint32_t>(counter.position());
    Vec<std::uint8_t, kGrowing> bytes;
    if (bytes.extend(env_, size)) Archive::saving(env_, bytes.begin(), size)(part);
    add(bytes);
    bytes.clear(env_);
  }

  /// `add_one(slot)` for each slot of a map whose order nothing sees.
  template <class Slots, class AddOne>
  void add_in_any_order(const Slots& slots, AddOne add_one) {
    const std::uint64_t before = hash_;
    std::uint64_t sum = 0;
    for (const Slot slot : slots) {
      hash_ = 0;
      add_one(slot);
      sum += hash_;
    }
    hash_ = before;
    mix(sum);
  }

  // Values and containers.

  template <class T>
  void add(Nullable<T>& part) {
    add(part.present);
    if (part.present) add(part.value);
  }
  template <class T>
  void add(View<T>& view) {
    mix(view.size);
    for (const T& element : view) add_each(element);
  }
  template <class T, std::uint32_t Capacity>
  void add(Vec<T, Capacity>& items) {
    mix(items.size());
    for (T& item : items) add(item);
  }
  template <class T, std::uint32_t Capacity>
  void add(Ring<T, Capacity>& items) {
    mix(items.size());
    for (std::uint32_t i = 0; i < items.size(); ++i) add(items[i]);
  }
  template <class T, std::uint32_t Capacity>
  void add(Pool<T, Capacity>& pool) {
    mix(pool.size());
    if (!pool.empty()) pool.parts([this](auto&... members) { this->add_each(members...); });
  }
  template <class Row, std::uint32_t Capacity, std::uint64_t Descending>
  void add(Tree<Row, Capacity, Descending>& tree) {
    mix(tree.size());
    tree.for_each([this](const Row& row, std::uint32_t copies) { this->add_each(row, copies); });
  }
  /// The rows that it finds imply it.
  template <std::uint32_t Capacity>
  void add(Index<Capacity>& /*index*/) {}

  // Aggregates.

  template <bool Fixed>
  void add(ExactSum<Fixed>& sum) {
    sum.parts([&](auto& /*high*/, auto& /*low*/, auto& spill) { this->add_each(spill); });
    add_each(sum.precise().high, sum.precise().low);
  }
  template <class Value, class Inner, std::uint32_t Capacity>
  void add(Distinct<Value, Inner, Capacity>& distinct) {
    distinct.parts([this](auto& copies, Inner& inner) {
      this->add_in_any_order(copies.slots(), [&](Slot slot) { this->add_each(copies.key(slot), copies[slot]); });
      this->add(inner);
    });
  }
  /// A lone serial only orders the rows that tie.
  template <class Value, class By, int Sign, class Id, std::uint32_t Capacity>
  void add(ExtremeBy<Value, By, Sign, Id, Capacity>& extreme) {
    extreme.parts([this](auto& rows) {
      if (sizeof(Id) != sizeof(Long)) return this->add(rows);
      mix(rows.size());
      rows.for_each([this](auto& row, std::uint32_t copies) { this->add_each(row.first, row.second.second, copies); });
    });
  }
  template <class Key, class State, std::uint32_t Capacity, Lifetime Lasts>
  void add(Groups<Key, State, Capacity, Lasts>& groups) {
    const auto add_group = [&](Slot slot) {
      auto& group = groups.groups_[slot];
      if (!groups.kLingers || group.rows > 0) add_each(groups.key(slot), group.state, group.rows, group.fed);
    };
    if (groups.kLingers) return add_in_any_order(groups.slots(), add_group);
    for (const Slot slot : groups.slots()) add_group(slot);
    for (const Slot slot : groups.touched()) add_each(groups.key(slot), true);
  }

  // Windows and joins.

  template <class Row, std::uint32_t Capacity>
  void add(LengthWindow<Row, Capacity>& window) {
    window.parts([this](auto& rows, std::int64_t& /*arrived*/) { this->add(rows); });
  }
  template <class Row, std::uint32_t Capacity>
  void add(TimeWindow<Row, Capacity>& window) {
    window.parts([this](auto& rows, std::int64_t& /*arrived*/) { this->add(rows); });
  }
  template <class Row, std::uint32_t Rows, std::uint32_t Delivery, bool Removes>
  void add(JoinSide<Row, Rows, Delivery, Removes>& side) {
    side.parts([this](auto& rows, auto&... /*implied_or_empty*/) {
      mix(rows.size());
      for (const Slot slot : rows.slots()) {
        Row row = rows[slot].row;
        if constexpr (Removes && kHasSerial<Row>) row.serial.present &= row.serial.value != rows[slot].serial;
        this->add(row);
      }
    });
  }

  /// The order of its rows implies their chains and sorted trees, and the policies imply the timers.
  template <class Row, class Key, std::uint32_t Rows, std::uint32_t Keys, Retain Mode, class... Policies>
  void add(Window<Row, Key, Rows, Keys, Mode, Policies...>& window) {
    window.parts([&](auto& entries, auto& groups, auto& /*timers*/, std::int64_t& /*arrived*/) {
      mix(entries.size());
      for (const Slot slot : entries.slots()) {
        auto& entry = entries[slot];
        this->add_each(entry.row, entry.policies, entry.stage, groups.key(entry.group));
        this->add_per_row(groups[entry.group].policies, entry.per_policy);
      }
      for (const Slot slot : groups.slots()) {
        this->add_each(groups.key(slot));
        with_each(groups[slot].policies, [this](auto&... policy) { (this->add_policy(policy), ...); });
      }
    });
  }

  template <class Policies, class Values>
  void add_per_row(Policies& policies, Values& values) {
    if constexpr (!std::is_same_v<Policies, Tuple<>>) {
      add_row_of(policies.first, values.first);
      add_per_row(policies.rest, values.rest);
    }
  }
  template <class AnyPolicy, class Value>
  void add_row_of(AnyPolicy& /*policy*/, Value& value) {
    if constexpr (!std::is_same_v<Value, Links>) add(value);
  }
  template <class AnyPolicy, class T>
  void add_row_of(AnyPolicy& /*policy*/, LinksWith<T>& links) {
    add(links.value);
  }
  template <class Key, std::uint32_t Capacity, Clash OnClash>
  void add_row_of(KeepUnique<Key, Capacity, OnClash>& policy, LinksWith<Slot>& links) {
    policy.parts([&](Chain& /*rows*/, auto& by_key) {
      if (links.value != kNoSlot) this->add_each(by_key.key(links.value));
    });
  }

  template <class AnyPolicy>
  void add_policy(AnyPolicy& policy) {
    policy.parts([this](auto&... members) { (this->add_of_policy(members), ...); });
  }
  template <class T>
  void add_of_policy(T& member) {
    add(member);
  }
  void add_of_policy(Chain& rows) { mix(rows.size); }
  template <class Key, std::uint32_t Capacity>
  void add_of_policy(Map<Key, Slot, Capacity>& /*by_key*/) {}
  template <class Order, std::uint32_t Capacity, std::uint64_t Descending>
  void add_of_policy(Tree<Both<Order, Both<Single<Long>, Single<Nullable<Slot>>>>, Capacity, Descending>& /*rows*/) {}

  // Patterns and contexts.

  /// A term is older than its children, so its number among the terms is known when they need it.
  template <class Terms, class Registers, class Keys, std::uint32_t Capacity, std::uint32_t KeySets, std::uint32_t Size>
  void add(Pattern<Terms, Registers, Keys, Capacity, KeySets, Size>& pattern) {
    pattern.parts(
        [this](auto& running, auto& /*waiting*/, auto& timers, auto& key_sets, auto& /*started*/, auto& /*offered*/) {
          Vec<std::uint32_t, kGrowing> numbers;
          std::uint32_t count = 0;
          for (const Slot slot : running.slots()) {
            auto& term = running[slot];
            if (!numbers.extend(env_, slot + 1)) break;
            numbers[slot] = ++count;
            const bool has_keys = Terms::kTerms[term.term].kind == TermKind::every_distinct && !term.remembered;
            this->add_each(term.term, term.registers, term.remembered,
                           term.parent < numbers.size() ? numbers[term.parent] : 0, timers.due(slot),
                           has_keys ? 0 : term.count);
            if (has_keys) this->add_in_order(key_sets[static_cast<Slot>(term.count)]);
          }
          mix(count);
          numbers.clear(env_);
        });
  }

  template <class Automaton, class Registers, class Key, std::uint32_t Partials, std::uint32_t Keys>
  void add(Matcher<Automaton, Registers, Key, Partials, Keys>& matcher) {
    matcher.parts([this](auto& partitions, auto& /*timers*/, std::int64_t& rows, auto&... /*empty*/) {
      const auto add_partials = [&](auto& partials) {
        mix(partials.size());
        for (auto& p : partials)
          this->add_each(p.registers, rows - p.first, rows - p.last, p.began, p.due, p.state, p.taken);
      };
      for (const Slot slot : partitions.slots()) {
        this->add_each(partitions.key(slot));
        add_partials(partitions[slot].running);
        add_partials(partitions[slot].scheduled);
      }
    });
  }

  template <class Registers, class Key, std::uint32_t Length, bool Overlap, std::uint32_t Keys>
  void add(SequenceMatcher<Registers, Key, Length, Overlap, Keys>& matcher) {
    matcher.parts([this](auto& partitions) {
      this->add_in_any_order(partitions.slots(), [&](Slot slot) {
        auto& partials = partitions[slot];
        this->add_each(partitions.key(slot), partials.waiting);
        for (std::uint32_t n = 0; n + 1 < Length; ++n) {
          if ((partials.waiting >> n & 1) != 0) this->add(partials.after[n]);
        }
      });
    });
  }

  template <class Key, class State, std::uint32_t Capacity>
  void add(Partitions<Key, State, Capacity>& partitions) {
    partitions.parts([this](auto& open, auto& /*timers*/, std::int64_t& opened) {
      this->add_in_order(open);
      this->add(opened);
    });
  }

  template <class AnyMap>
  void add_in_order(AnyMap& map) {
    mix(map.size());
    for (const Slot slot : map.slots()) add_each(map.key(slot), map[slot]);
  }

  Env& env_;
  bool exact_;
  std::uint64_t hash_ = 0;
};

}  // namespace eplc::core
