#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace eplc::host {

/// A node's figures, in the text format of Prometheus. docs/operations.md lists them.
class Metrics {
 public:
  using Labels = std::initializer_list<std::pair<const char*, std::string_view>>;

  /// The name gets `eplc_` before it. One that ends in `_total` is a counter, and any other a gauge.
  void add(const std::string& name, Labels labels, double value);
  template <class Number>
  void add(const std::string& name, Labels labels, Number value) {
    add(name, labels, static_cast<double>(value));
  }

  std::string text() const;

 private:
  std::map<std::string, std::string> samples_;
};

}  // namespace eplc::host
