#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "runtime/host/bulk/link/column_inbox.h"
#include "runtime/host/bulk/link/column_uplink.h"

// The two ends of a link of columns, as generated code would hold them.
namespace eplc::test {

using Frame = std::vector<std::uint8_t>;

struct Reading {
  core::Short sensor;
  core::Double value;
  core::String name;
  template <class F, class... R>
  static void fields(F&& f, R&... r) {
    f(r.sensor...);
    f(r.value...);
    f(r.name...);
  }
};

inline constexpr std::uint64_t kLinkId = 0x1234;
inline constexpr core::FieldType kReadingTypes[] = {core::FieldType::int64, core::FieldType::int16,
                                                    core::FieldType::float64, core::FieldType::string};
inline constexpr core::View<core::FieldType> kChannels[] = {{kReadingTypes, 4}, {kReadingTypes, 4}};

inline std::string describe(core::Time time, std::uint32_t channel, const std::string& change, const Reading& row) {
  return std::to_string(time) + ' ' + std::to_string(channel) + ' ' + change + ' ' +
         (row.sensor.present ? std::to_string(row.sensor.value) : "null") + ' ' +
         (row.value.present ? std::to_string(core::bits_as<std::int64_t>(row.value.value)) : "null") + ' ' +
         (row.name.present ? std::string(row.name.value.begin(), row.name.value.end()) : "null");
}

struct Sending {
  core::Env env;
  host::bulk::ColumnUplink uplink;
  std::vector<Frame> frames;

  explicit Sending(std::uint32_t channels = 1,
                   const host::bulk::ColumnSettings& settings = {60000, false, "adaptive", 12e6},
                   core::Time start = 0) {
    env.now = start;
    const auto on_frame = [](void* self, const std::uint8_t* frame, std::size_t size) {
      static_cast<Sending*>(self)->frames.emplace_back(frame, frame + size);
    };
    uplink.start({kLinkId, {kChannels, channels}}, settings, env, {on_frame, this});
  }
  Sending(const Sending&) = delete;
  ~Sending() { uplink.clear(env); }
};

struct Receiving {
  core::Env env;
  host::bulk::ColumnInbox inbox;
  std::function<bool(core::String)> keep_name;
  std::vector<std::string> seen;

  explicit Receiving(std::uint32_t channels = 1, std::uint64_t id = kLinkId, core::Time start = 0) {
    inbox.start({id, {kChannels, channels}}, start);
  }
  Receiving(const Receiving&) = delete;
  ~Receiving() { inbox.clear(env); }

  eplc_status take(const Frame& frame) {
    inbox.receive(*this, 0, frame.data(), frame.size());
    return env.take_status();
  }

  bool advance(core::Time time) { return (env.now = std::max(env.now, time)) == time; }
  void open_step(const core::link::Head& /*head*/) {}
  void run_cascade() { seen.emplace_back("end"); }
  void start_draining() { seen.emplace_back("drain"); }
  void end_input() { seen.emplace_back("finish"); }

  void take_chunk(host::bulk::Chunk& chunk) {
    if (keep_name && !chunk.keep_where<core::String>(3, keep_name)) return;
    const host::bulk::Coded* columns = chunk.columns();
    if (columns == nullptr) return;
    for (const std::size_t row : chunk.rows()) {
      advance(columns[0].at<core::Long>(row).value);
      take_record(host::bulk::kPlainHead, columns, row);
      run_cascade();
    }
  }

  void take_record(const core::link::Head& head, const host::bulk::Coded* columns, std::size_t row) {
    using core::link::Kind;
    if (head.kind >= Kind::delivery) {
      seen.push_back(std::to_string(env.now) + ' ' + std::to_string(head.channel) + " delivery " +
                     std::to_string(static_cast<int>(host::bulk::end_of(head.kind))));
      return;
    }
    seen.push_back(describe(
        env.now, head.channel, head.kind == Kind::insert ? "+" : "-",
        {columns[1].at<core::Short>(row), columns[2].at<core::Double>(row), columns[3].at<core::String>(row)}));
  }
};

}  // namespace eplc::test
