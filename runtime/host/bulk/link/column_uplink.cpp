#include "runtime/host/bulk/link/column_uplink.h"

#include <algorithm>
#include <deque>

#include "runtime/host/adaptive/controller.h"
#include "runtime/host/bulk/link/envelope.h"
#include "runtime/host/bulk/link/sheet.h"

namespace eplc::host::bulk {
namespace {

using core::Time;
using core::link::Kind;

/// A section ends early with this much text, and takes no more than the second.
constexpr std::size_t kEnoughText = 1 << 20;
constexpr std::size_t kMostText = kMostBatchBytes / 2;
constexpr std::uint32_t kNoSymbol = UINT32_MAX;

}  // namespace

struct ColumnUplink::State {
  State(const ColumnTerms& given, const ColumnSettings& chosen, core::Env& owner, const eplc_uplink& out)
      : terms(given),
        settings(chosen),
        env(owner),
        codecs(codecs_of(terms)),
        controller({settings.bytes_per_s, settings.sender_slowness, settings.period / 1000.0, settings.may_hurry}),
        slicer(terms.id, env.now, out),
        heads(head_types(), {codecs}) {
    const parallel::Resources resources{settings.threads, static_cast<parallel::Scaling>(settings.scaling)};
    for (const core::View<core::FieldType> types : terms.channels) {
      sheets.emplace_back(Types(types.begin(), types.end()),
                          Options{codecs, nullptr, Sharing::transactional, resources});
      views.push_back(&sheets.back().view());
    }
  }

  std::uint32_t first_plain_symbol() const { return terms.ordered || sheets.size() > 1 ? kNoSymbol : kPlainSymbol; }
  bool is_eager() const { return adapts && controller.is_eager(); }

  void add_head(std::uint32_t symbol, std::uint32_t order) {
    SheetView& view = heads.view();
    static_cast<std::uint32_t*>(view.columns[0].values)[view.rows] = symbol;
    static_cast<std::uint32_t*>(view.columns[1].values)[view.rows++] = terms.ordered ? order : 0;
  }

  void begin_block() {
    if (block.size() == 0) block.number(records_sent);
  }

  const ColumnTerms terms;
  const ColumnSettings settings;
  core::Env& env;
  const Codecs codecs;
  adaptive::Controller controller;
  Slicer slicer;
  Sheet heads;
  std::deque<Sheet> sheets;
  std::vector<SheetView*> views;
  Arena texts;
  std::size_t text_bytes = 0;
  Writer block;
  std::uint64_t records_sent = 0;
  bool adapts = true;
  bool finished = false;
};

void ColumnUplink::start(const ColumnTerms& terms, const ColumnSettings& settings, core::Env& env,
                         const eplc_uplink& out) {
  state_ = new State(terms, settings, env, out);
  sheets_ = state_->views.data();
  plain_symbol_ = state_->first_plain_symbol();
  choose_codec(settings.codec);
  rest(last_ = env.now);
}

void ColumnUplink::clear(core::Env& /*env*/) { delete std::exchange(state_, nullptr); }

bool ColumnUplink::limit_frames(std::size_t bytes) { return state_->slicer.limit_frames(bytes); }

bool ColumnUplink::choose_codec(const char* name) {
  const Codec* codec = find_codec(state_->codecs, name);
  if (codec == nullptr && std::string_view(name) != "adaptive") return false;
  state_->adapts = codec == nullptr;
  for (Sheet& sheet : state_->sheets) sheet.selector().fix(codec);
  return true;
}

void ColumnUplink::advise(const std::uint8_t* advice, std::size_t size) {
  if (const auto profile = adaptive::read_profile(advice, size)) state_->controller.hear(*profile);
}

double ColumnUplink::expected_ns() const {
  const adaptive::Cost cost = state_->controller.expected();
  return cost.total() - cost.wait;
}

void ColumnUplink::end(Time now, std::uint32_t channel, core::End end) {
  add_head(now, channel, static_cast<Kind>(static_cast<int>(Kind::delivery) + static_cast<int>(end)));
  Sheet& sheet = state_->sheets[channel];
  sheet.repeat_row();
  put(sheet.view().columns[0], sheet.view().rows - 1, core::Long(now));
}

Time ColumnUplink::deadline() const { return state_->settings.period > 0 ? due_ : core::kNever; }

void ColumnUplink::flush(Time progress, Time now) {
  if (records_ > 0 || state_->block.size() > 0 || state_->settings.heartbeat) end_block(Kind::progress, progress);
  urgent_at_ = core::kNever;
  rest(now);
}

void ColumnUplink::restart() { end_block(Kind::progress, last_); }

void ColumnUplink::begin_draining(Time now) { end_block(Kind::drain, now); }

void ColumnUplink::finish(Time now) {
  end_block(Kind::finish, now);
  state_->finished = true;
  rest(now);
}

void ColumnUplink::attend(Time now, bool opens_step) {
  State& state = *state_;
  if (opens_step && (records_ > 0 || state.block.size() > 0)) {
    end_block(Kind::progress, last_);
    rest(now);
  }
  if (records_ == kMostPieceRows || state.text_bytes >= kEnoughText) {
    keep_heads();
    end_section();
  }
  // A step is never cut: the batch goes on, a record at a time, until the next step opens.
  attend_at_ = opens_step ? state.controller.batch_rows() : 0;
  due_ = std::min(due_, core::Env::after(now, state.is_eager() ? 0 : state.settings.period));
}

void ColumnUplink::keep_heads() {
  plain_symbol_ = kNoSymbol;
  while (state_->heads.view().rows < records_) state_->add_head(kPlainSymbol, 0);
}

void ColumnUplink::note_head(std::uint32_t symbol) {
  keep_heads();
  state_->add_head(symbol, order_);
}

core::String ColumnUplink::keep(core::Text text) {
  State& state = *state_;
  if (text.size > kMostText - state.text_bytes) {
    state.env.lose(EPLC_LOSS_TEXT_TOO_LONG);
    return {};
  }
  state.text_bytes += text.size;
  if (state.text_bytes >= kEnoughText) attend_at_ = 0;
  return view_of(state.texts.copy(text.data, text.size), text.size);
}

void ColumnUplink::end_section() {
  State& state = *state_;
  const adaptive::Conditions conditions = state.controller.conditions();
  const bool plain = plain_symbol_ == kPlainSymbol;
  state.begin_block();
  state.block.byte(static_cast<unsigned>(plain ? Section::plain : Section::records));
  adaptive::Cost cost;
  double raw_bytes = 0;
  const auto encode = [&](Sheet& sheet) {
    const double share = 1.0 * sheet.view().rows / records_;
    sheet.encode(conditions, state.block);
    cost += sheet.selector().cost(conditions) * share;
    raw_bytes += sheet.raw_bytes() * share;
  };
  if (!plain) encode(state.heads);
  std::for_each(state.sheets.begin(), state.sheets.end(), encode);
  state.controller.sent(records_, std::min<std::uint64_t>(std::exchange(calls_, 0) + 1, records_), cost, raw_bytes);
  state.records_sent += std::exchange(records_, 0);
  state.texts.reset();
  state.text_bytes = 0;
  plain_symbol_ = state.first_plain_symbol();
}

void ColumnUplink::end_block(Kind mark, Time time) {
  State& state = *state_;
  if (records_ > 0) end_section();
  state.begin_block();
  state.block.byte(static_cast<unsigned>(Section::mark));
  state.block.byte(static_cast<unsigned>(mark));
  state.block.signed_number(time);
  if (!state.finished) state.slicer.send(state.block.view());
  state.block.truncate(0);
  attend_at_ = 0;
  fresh_ = true;
}

void ColumnUplink::rest(Time now) {
  const ColumnSettings& settings = state_->settings;
  due_ = settings.heartbeat && !state_->finished ? core::Env::after(now, std::max<Time>(settings.period, 1))
                                                 : core::kNever;
}

void ColumnUplink::archive(core::Archive& archive) {
  State& state = *state_;
  if (archive.loading()) state.texts.reset();
  archive(records_, attend_at_, plain_symbol_, order_, last_, due_, urgent_at_, calls_, state.controller, state.slicer,
          state.text_bytes, state.records_sent, state.adapts, state.finished);
  archive_bytes(archive, state.block);
  state.heads.archive(archive, state.texts);
  for (Sheet& sheet : state.sheets) sheet.archive(archive, state.texts);
}

}  // namespace eplc::host::bulk
