#include "runtime/host/bulk/link/column_inbox.h"

#include <algorithm>
#include <deque>

#include "runtime/host/bulk/link/channel_reader.h"
#include "runtime/host/bulk/link/envelope.h"

namespace eplc::host::bulk {

class ColumnInbox::State {
 public:
  State(const ColumnTerms& terms, core::Time start)
      : joiner_(terms.id, start, terms.resumes), heads_(head_types(), codecs_of(terms), profiler_) {
    for (const core::View<core::FieldType> types : terms.channels) {
      channels_.emplace_back(Types(types.begin(), types.end()), codecs_of(terms), profiler_);
    }
  }

  eplc_status accept(core::Env& env, ColumnTaker& taker, ByteView frame) {
    if (failed_ || ended_) return failed_ ? EPLC_CORRUPT : EPLC_OUT_OF_SEQUENCE;
    const double now = adaptive::seconds_now();
    const bool begins = joiner_.is_whole();
    if (const eplc_status status = joiner_.accept(frame); status != EPLC_OK) return status;
    if (begins) profiler_.block_began(now);
    if (!joiner_.is_whole()) return EPLC_OK;
    profiler_.block_arrived(joiner_.block().size, now);
    try {
      run_block(env, taker);
    } catch (const Damaged&) {
      // Its check was right, so the sender is not what it claims to be. Nothing more is read.
      end_step(taker);
      failed_ = true;
    }
    return failed_ ? EPLC_CORRUPT : EPLC_OK;
  }

  bool ended() const { return ended_; }
  adaptive::Profiler& profiler() { return profiler_; }
  void archive(core::Archive& archive) { archive(joiner_, records_, ended_, failed_); }

 private:
  using Kind = core::link::Kind;

  void run_block(core::Env& env, ColumnTaker& taker) {
    Reader in(joiner_.block());
    const std::uint64_t before = in.number();
    if (joiner_.take_new_run()) records_ = 0;
    std::uint32_t& lost = env.stats.lost[EPLC_LOSS_LINK_FULL];
    lost += std::min<std::uint64_t>(before - std::min(before, records_), UINT32_MAX - lost);
    records_ = before;
    for (;;) {
      const auto section = static_cast<Section>(in.number(static_cast<unsigned>(Section::mark)));
      if (section == Section::mark) break;
      section == Section::plain ? run_plain(in, taker) : run_records(in, taker);
    }
    end_step(taker);
    const auto mark = static_cast<Kind>(in.number(static_cast<unsigned>(Kind::finish)));
    expect(!is_of_channel(mark));
    taker.take_mark(mark, in.signed_number());
    ended_ = mark == Kind::finish;
    env.stats.events += records_ - before;
    profiler_.block_ran(records_ - before, adaptive::seconds_now());
  }

  void run_plain(Reader& in, ColumnTaker& taker) {
    expect(channels_.size() == 1);
    end_step(taker);
    ChannelReader& channel = channels_.front();
    records_ += channel.open(in);
    while (channel.next_chunk()) taker.take_chunk(channel);
  }

  void run_records(Reader& in, ColumnTaker& taker) {
    const std::size_t count = heads_.open(in);
    for (ChannelReader& channel : channels_) channel.open(in);
    for (std::size_t i = 0; i < count; ++i, ++records_) {
      core::link::Head head = next_head();
      ChannelReader& channel = channels_[head.channel];
      const std::size_t row = channel.next_row();
      head.time = channel.current()[0].at<core::Long>(row).value;
      if (head.opens_step) end_step(taker);
      in_step_ = true;
      taker.take_record(head, channel.current(), row);
    }
  }

  core::link::Head next_head() {
    using namespace core::link;
    const std::size_t row = heads_.next_row();
    const std::uint32_t symbol = heads_.current()[0].at<core::Int>(row).value;
    const std::uint32_t order = heads_.current()[1].at<core::Int>(row).value;
    expect(symbol >> kTagBits < channels_.size() && is_of_channel(kind_of(symbol)) && (in_step_ || opens_step(symbol)));
    return {0, order, symbol >> kTagBits, kind_of(symbol), phase_of(symbol), opens_step(symbol)};
  }

  void end_step(ColumnTaker& taker) {
    if (std::exchange(in_step_, false)) taker.end_step();
  }

  adaptive::Profiler profiler_;
  Joiner joiner_;
  ChannelReader heads_;
  std::deque<ChannelReader> channels_;
  std::uint64_t records_ = 0;
  bool in_step_ = false;
  bool ended_ = false;
  bool failed_ = false;
};

void ColumnInbox::start(const ColumnTerms& terms, core::Time start) { state_ = new State(terms, start); }

void ColumnInbox::clear(core::Env& /*env*/) { delete std::exchange(state_, nullptr); }

void ColumnInbox::accept(core::Env& env, ColumnTaker& taker, const std::uint8_t* frame, std::size_t size) {
  const eplc_status status =
      size <= kLargestColumnFrame ? state_->accept(env, taker, view_of(frame, size)) : EPLC_CORRUPT;
  if (status == EPLC_OK) return;
  env.lose(status == EPLC_NO_ROOM ? EPLC_LOSS_LINK_FULL : EPLC_LOSS_BAD_FRAME);
  env.status = status;
}

bool ColumnInbox::ended() const { return state_->ended(); }

std::size_t ColumnInbox::advice(double bytes_per_s, std::uint8_t* out, std::size_t capacity) {
  if (capacity < sizeof(adaptive::Profile)) return 0;
  std::optional<adaptive::Profile> profile = state_->profiler().report(adaptive::seconds_now());
  if (!profile) return 0;
  if (bytes_per_s > 0) profile->bytes_per_s = static_cast<float>(bytes_per_s);
  store(out, 0, *profile);
  return sizeof *profile;
}

void ColumnInbox::archive(core::Archive& archive) { state_->archive(archive); }

}  // namespace eplc::host::bulk
