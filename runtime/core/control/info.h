#pragma once

#include <cstdint>

#include "runtime/core/control/message.h"
#include "runtime/core/descriptor.h"

namespace eplc::core {

/// A variable that a fragment reads, or that is read by nodes that send to it.
struct VariableInfo {
  const char* name;
  FieldType type;
  bool is_list;
  /// As orders name it.
  std::uint32_t key;
  /// This fragment reads it.
  bool is_here;
  /// The node that reads it, its devices in all, and how many links lie between.
  const char* node;
  std::uint32_t devices;
  std::uint32_t hops;
  /// The classes on the way of which an order can name one device, each between spaces.
  const char* classes;
  /// The way has firmware or an app, whose room for orders is small; and the longest string that the reader can hold.
  bool is_narrow;
  std::uint32_t longest_text;
};

namespace control {

/// In place of an uplink, for an order that did not come over one.
inline constexpr std::uint32_t kOperator = UINT32_MAX;

/// The most orders for a time to come that firmware has room for, and the longest value of one.
inline constexpr std::uint32_t kMostAhead = 3;
inline constexpr std::uint32_t kNarrowValueBytes = 30;

/// An order that a fragment keeps until a later one has taken its place.
struct Standing {
  Order order;
  Tally tally;
  /// Counts the orders as they came.
  std::uint32_t serial = 0;
  /// Where it came from, and the count that has been echoed from there.
  std::uint32_t uplink = kOperator;
  std::uint32_t echoed = 0;
  /// The fragment's clock has reached its time.
  bool is_due = false;
};

}  // namespace control

/// The control lines of a fragment that has variables, or passes orders on.
struct ControlInfo {
  /// An image has none.
  const VariableInfo* variables;
  std::uint32_t variable_count;
  /// Takes an order or an echo from the uplink `from`, or a receipt from the sender `from`. False, with no change, if
  /// an order's value is not of its variable's type, or there is no room for it.
  bool (*hear)(void* fragment, std::uint32_t from, const control::Message& message);
  /// Takes an order that was given before the fragment started, and so holds from its start.
  void (*adopt)(void* fragment, const control::Standing& early);
  /// Its orders, oldest first. They are valid until it is next called.
  std::uint32_t (*count)(const void* fragment);
  control::Standing (*standing)(const void* fragment, std::uint32_t n);
  /// Whether that variable is read by that sender, or behind it.
  bool (*leads_to)(std::uint32_t sender, std::uint32_t variable);
  Time (*clock)(const void* fragment);
};

}  // namespace eplc::core
