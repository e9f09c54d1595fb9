#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/archive.h"
#include "runtime/core/link/record.h"
#include "runtime/core/row.h"
#include "runtime/host/bulk/link/chunk.h"
#include "runtime/host/bulk/link/column_terms.h"

namespace eplc::host::bulk {

/// What a block does to the fragment that receives it.
class ColumnTaker {
 public:
  /// Rows of the only channel, each inserted by an event of its own.
  virtual void take_chunk(Chunk& chunk) = 0;
  virtual void take_record(const core::link::Head& head, const Coded* columns, std::size_t row) = 0;
  /// The step has no more records.
  virtual void end_step() = 0;
  virtual void take_mark(core::link::Kind mark, core::Time time) = 0;

 protected:
  ~ColumnTaker() = default;
};

/// The receiving end of a link of columns, which is its node's only input. A block runs as soon as it is whole.
class ColumnInbox {
 public:
  void start(const ColumnTerms& terms, core::Time start);
  void clear(core::Env& env);

  /// A refusal becomes `env.status`. A `Node` is as for `core::link::Inbox`, but takes rows by `take_chunk(chunk)` and
  /// `take_record(head, columns, row)`.
  template <class Node>
  void receive(Node& node, std::uint32_t /*sender*/, const std::uint8_t* frame, std::size_t size) {
    NodeTaker<Node> taker(node);
    accept(node.env, taker, frame, size);
  }

  bool awaits(std::uint32_t /*sender*/) const { return !ended(); }
  bool ended() const;

  /// Writes a message for the sender if one is due and fits, and gives its size. A bandwidth other than 0 stands in
  /// for the one that it has measured.
  std::size_t advice(double bytes_per_s, std::uint8_t* out, std::size_t capacity);

  void archive(core::Archive& archive);

 private:
  class State;

  template <class Node>
  class NodeTaker final : public ColumnTaker {
   public:
    explicit NodeTaker(Node& node) : node_(node) {}

    void take_chunk(Chunk& chunk) override { node_.take_chunk(chunk); }
    void take_record(const core::link::Head& head, const Coded* columns, std::size_t row) override {
      if (head.opens_step) {
        late_ = !node_.advance(head.time);
        node_.open_step(head);
      }
      if (!late_) return node_.take_record(head, columns, row);
      if (head.kind == core::link::Kind::insert) node_.env.lose(EPLC_LOSS_LATE);
    }
    void end_step() override { node_.run_cascade(); }
    void take_mark(core::link::Kind mark, core::Time time) override {
      node_.advance(time);
      if (mark == core::link::Kind::drain) node_.start_draining();
      if (mark == core::link::Kind::finish) node_.end_input();
    }

   private:
    Node& node_;
    /// The step is older than the clock, as those of a sender that has begun afresh may be.
    bool late_ = false;
  };

  void accept(core::Env& env, ColumnTaker& taker, const std::uint8_t* frame, std::size_t size);

  State* state_ = nullptr;
};

/// Of each row of a chunk, but for its time.
inline constexpr core::link::Head kPlainHead{0, 0, 0, core::link::Kind::insert, core::link::Phase::event, true};

/// What a record of one of these kinds says.
constexpr core::Change change_of(core::link::Kind kind) {
  return kind == core::link::Kind::insert ? core::Change::insert : core::Change::remove;
}
constexpr core::End end_of(core::link::Kind kind) {
  return static_cast<core::End>(static_cast<int>(kind) - static_cast<int>(core::link::Kind::delivery));
}

}  // namespace eplc::host::bulk
