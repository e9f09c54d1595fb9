#pragma once

#include <cstdint>

#include "runtime/core/storage/map.h"
#include "runtime/core/storage/ring.h"

// The accumulators that go by the order of arrival. Nulls count.
namespace eplc::core {

/// The values of rows that leave in order. With a `Limit`, only that many of the newest.
template <class Value, std::uint32_t Capacity, std::uint32_t Limit = UINT32_MAX>
class InTurn {
 public:
  using Element = Value;

  void apply(Env& env, Change change, Value x) {
    if (change == Change::insert) {
      keep(env, x);
      if (size() == Limit) values_.pop_front(env);
      values_.push(env, x);
    } else if (size() > 0) {
      values_.pop_front(env);
    }
  }
  std::uint32_t size() const { return values_.size(); }
  Value from_oldest(std::uint32_t n) const { return values_[n]; }
  Value from_newest(std::uint32_t n) const { return values_[size() - 1 - n]; }
  void copy_to(Value* __restrict out) const {
    for (std::uint32_t i = 0; i < size(); ++i) out[i] = values_[i];
  }

  template <class F>
  void parts(F&& f) {
    f(values_);
  }

 private:
  Ring<Value, Capacity> values_;
};

/// The values of rows that leave in any order, told apart by `Id`.
template <class Value, class Id, std::uint32_t Capacity>
class OutOfTurn {
 public:
  using Element = Value;

  void apply(Env& env, Change change, Value x, const Id& id) {
    const Slot slot = change == Change::insert ? values_.find_or_add(env, id) : values_.find(id);
    if (slot == kNoSlot) return;
    if (change == Change::insert) {
      assign(env, values_[slot], x);
    } else {
      values_.remove(env, slot);
    }
  }
  std::uint32_t size() const { return values_.size(); }
  Value from_oldest(std::uint32_t n) const {
    Slot slot = values_.oldest();
    while (n-- > 0) slot = values_.newer(slot);
    return values_[slot];
  }
  Value from_newest(std::uint32_t n) const {
    Slot slot = values_.newest();
    while (n-- > 0) slot = values_.older(slot);
    return values_[slot];
  }
  void copy_to(Value* out) const {
    for (const Slot slot : values_.slots()) *out++ = values_[slot];
  }

  template <class F>
  void parts(F&& f) {
    f(values_);
  }

 private:
  Map<Id, Value, Capacity> values_;
};

template <class Values, std::uint32_t Offset>
struct First : Values {
  auto result(Env& /*env*/) const {
    return Offset < this->size() ? this->from_oldest(Offset) : typename Values::Element();
  }
};

template <class Values, std::uint32_t Offset>
struct Last : Values {
  auto result(Env& /*env*/) const {
    return Offset < this->size() ? this->from_newest(Offset) : typename Values::Element();
  }
};

template <class Values>
struct Collect : Values {
  List<typename Values::Element> result(Env& env) const {
    auto* elements = env.temporary<typename Values::Element>(this->size());
    if (elements == nullptr) return {};
    this->copy_to(elements);
    return View<typename Values::Element>{elements, this->size()};
  }
};

/// `first` of rows that never leave. With `Alone` it is a scalar subquery: null once there is a second row.
template <class Value, std::uint32_t Offset, bool Alone = false>
class FirstEver {
 public:
  void apply(Env& env, Change /*change*/, Value x) {
    if (seen_++ == Offset) assign(env, value_, x);
  }
  Value result(Env& /*env*/) const { return Alone && seen_ > 1 ? Value() : value_; }
  /// Whether no further row can change the result.
  bool decided() const { return seen_ > (Alone ? 1 : Offset); }

  template <class F>
  void parts(F&& f) {
    f(seen_, value_);
  }

 private:
  std::uint64_t seen_ = 0;
  Value value_;
};

}  // namespace eplc::core
