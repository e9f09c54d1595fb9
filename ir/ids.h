#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace eplc::ir {

enum class ColumnId : std::uint32_t {};
enum class ContextId : std::uint32_t {};
enum class ExprId : std::uint32_t {};
enum class FileId : std::uint32_t {};
enum class HostFunctionId : std::uint32_t {};
enum class NodeId : std::uint32_t {};
enum class StatementId : std::uint32_t {};
enum class VariableId : std::uint32_t {};

template <class Id>
constexpr std::size_t index(Id id) {
  return static_cast<std::size_t>(id);
}

/// Values behind a typed id. As with any vector, `add` invalidates references.
template <class Id, class T>
class Table {
 public:
  Table() = default;
  explicit Table(std::size_t size, const T& value = {}) : items_(size, value) {}

  Id add(T item) {
    items_.push_back(std::move(item));
    return static_cast<Id>(items_.size() - 1);
  }
  decltype(auto) operator[](Id id) { return items_.at(index(id)); }
  decltype(auto) operator[](Id id) const { return items_.at(index(id)); }
  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }

  /// The ids that exist now, in order.
  std::vector<Id> ids() const {
    std::vector<Id> all(size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Id>(i);
    return all;
  }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

/// One callable from several, for `std::visit`.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace eplc::ir
