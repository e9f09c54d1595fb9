#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/host/arena.h"
#include "runtime/host/live/attachment.h"
#include "runtime/host/text/text_window.h"

namespace eplc::host {

/// What came from a source in one piece: a line, or a broker's message.
struct Message {
  std::string_view text;
  std::string_view topic;
  /// The key of the device that sent it, if the link vouches for one.
  std::string_view device;
  /// Why it cannot be used, if the source knows already.
  const char* fault = nullptr;
};

/// Makes flat records of messages: `{"env": {"t": 21.5}}` on `plant/7/up` becomes `{"celsius": 21.5, "id": 7, ...}` by
/// the map `{"celsius": "env.t", "id": "$topic.1"}`. A message may hold several objects, or an array of them.
class MessageMap {
 public:
  struct Record {
    std::string_view text;
    std::optional<std::uint64_t> sequence;
  };

  /// `fields` are those of the source's stream; none for a log. Throws `UsageError` if the map names another.
  MessageMap(const Attachment& source, Fields fields);

  /// Throws `InputError` at the first fault in the message's JSON.
  void split(const Message& message, const std::function<void(const Record&)>& use);

 private:
  struct Entry {
    std::string path;
    bool is_text = false;
  };

  void split_json(const Message& message, const std::function<void(const Record&)>& use);
  Record rewrite(std::string_view value, const Message& message);
  std::string value_of(const Entry& entry, std::string_view value, const Message& message);
  std::string_view find(std::string_view value, std::string_view path);

  std::map<std::string, Entry, std::less<>> entries_;
  const std::string sequence_;
  const std::string device_key_;
  bool key_is_text_ = true;
  TextWindow window_;
  std::uint64_t messages_ = 0;
  Arena memory_;
  std::string record_;
};

}  // namespace eplc::host
