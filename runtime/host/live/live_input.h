#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "runtime/host/adaptive/admission.h"
#include "runtime/host/live/live_clock.h"
#include "runtime/host/live/waiting_room.h"
#include "runtime/host/record_reader.h"
#include "runtime/host/revision/desk.h"

namespace eplc::host {

struct LiveOptions {
  std::vector<Attachment> sources;
  /// The time column and the lateness of a source that has none of its own.
  InputOptions input;
  Keys keys;
  bool drain = false;
};

/// Throws `Error` if a port that only `next` listens on is taken.
void try_new_listeners(Loop& loop, const std::vector<Attachment>& sources, const std::vector<Attachment>& next,
                       const Keys& keys);

/// Takes rows as they come, judges each by itself, and lets event time go on, also while nothing comes.
class LiveInput final : public Duty {
 public:
  LiveInput(Station& station, Machine& machine, WaitingRoom& room, LiveOptions options);

  /// Throws `Error` unless it can go over to these sources, and read those that it has as it does.
  void check(const std::vector<Attachment>& sources) const;
  /// Opens those of a new fragment that it does not have yet.
  void extend(const std::vector<Attachment>& sources);

  void begin() override;
  core::Time work(core::Time now) override;
  core::Time release(core::Time now, bool durable) override;
  void wind_down() override;
  void measure(Metrics& metrics) const override;

 private:
  /// The streams of one endpoint. If there are several, its records are lines of a log.
  struct Source {
    Source(const Attachment& attachment, std::string name, const core::Descriptor& fragment,
           const InputOptions& defaults);

    const Attachment settings;
    const std::string stream;
    InputOptions options;
    MessageMap map;
    std::optional<adaptive::Watermark> disorder;
    core::Time heard_at = 0;
  };

  void add_sources(const std::vector<Attachment>& sources);
  const Source* source_at(const Endpoint& endpoint) const;
  void open_feeds();
  MessageTaker taker_for(Source& source);
  void take(Source& source, RecordReader& reader, const Message& message);
  Inputs declared() const { return desk_ != nullptr ? desk_->declared() : machine_.inputs(); }
  void hold(const std::vector<Event>& events, core::Time time, Origin origin);
  void finish();
  void judge(Source& source, const RecordReader& reader, Event event, const MessageMap::Record& record,
             const Message& message);
  std::uint64_t device_of(const Source& source, const Event& event) const;
  void complain(const std::string& diagnostic);
  void resume(core::Time now);
  core::Time move_clock(core::Time now);
  core::Time time_of_day(core::Time now) { return clock_.now(wall_now(), now); }

  Station& station_;
  Machine& machine_;
  WaitingRoom& room_;
  /// Null unless the node keeps history.
  revision::Desk* desk_ = nullptr;
  const LiveOptions options_;
  std::deque<Source> sources_;
  /// By endpoint or broker.
  std::map<std::string, std::unique_ptr<Feed>> feeds_;
  /// How many of the sources have one.
  std::size_t opened_ = 0;
  Watermarks watermarks_;
  LiveClock clock_;
  /// All rows take the time of their arrival.
  bool stamps_all_ = false;
  bool has_begun_ = false;
  /// No row may come before this, though the fragment's clock may not have been moved yet.
  core::Time promised_ = Watermarks::kUnknown;
  /// A steady clock that stands still while rows cannot come, and when it was last set.
  core::Time listened_ = 0;
  core::Time listened_at_ = 0;
  bool is_listening_ = false;
  Complaint malformed_;
  Complaint set_aside_;
};

}  // namespace eplc::host
