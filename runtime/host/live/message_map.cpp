#include "runtime/host/live/message_map.h"

#include <algorithm>

#include "runtime/host/text/json_scanner.h"
#include "runtime/host/text/number_in.h"
#include "runtime/host/text/text_buffer.h"

namespace eplc::host {
namespace {

constexpr std::string_view kTopic = "$topic";
constexpr std::string_view kWholeMessage = "$message";

std::string json_string(std::string_view text) {
  TextBuffer json;
  json.put_json_string(text);
  return std::string(json.text());
}

/// Text from outside JSON, as a string unless it is plainly a number or a boolean for a field that wants one.
std::string as_json(std::string_view text, bool is_text) {
  const std::string word(trim(text));
  const bool is_plain =
      word == "true" || word == "false" || skip_json_number(word.c_str()) == word.c_str() + word.size();
  return !is_text && is_plain ? word : json_string(text);
}

std::string_view level_of(std::string_view topic, std::uint64_t level) {
  for (; level > 0 && !topic.empty(); --level) topic.remove_prefix(std::min(topic.find('/'), topic.size() - 1) + 1);
  return topic.substr(0, topic.find('/'));
}

const core::FieldInfo* field_named(Fields fields, const std::string& name) {
  const auto* found = std::find_if(fields.begin(), fields.end(), [&](const core::FieldInfo& field) {
    return field.parent < 0 && field.name == name;
  });
  return found == fields.end() ? nullptr : found;
}

}  // namespace

MessageMap::MessageMap(const Attachment& source, Fields fields)
    : sequence_(source.sequence), device_key_(source.device_key), window_(source.endpoint.text) {
  for (const auto& [name, path] : source.map) {
    const core::FieldInfo* field = field_named(fields, name);
    if (field == nullptr)
      throw UsageError("the map of " + source.name + " names " + quote(name) +
                       ", which is no field of it, or it shares its endpoint with another stream");
    entries_[name] = {path, is_text(field->type)};
  }
  if (source.time && source.time->name.find('.') != std::string::npos)
    entries_[source.time->name] = {source.time->name};
  if (const core::FieldInfo* key = field_named(fields, device_key_)) key_is_text_ = is_text(key->type);
}

void MessageMap::split(const Message& message, const std::function<void(const Record&)>& use) {
  if (message.fault != nullptr) throw InputError(window_.name() + ": " + message.fault);
  const std::string_view text =
      message.text.substr(std::min(message.text.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), message.text.size()));
  if (text.empty()) return;
  if (text[0] == '{' || text[0] == '[') return split_json({text, message.topic, message.device}, use);
  if (!entries_.empty()) return use(rewrite("", message));
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1))
    use({rest.substr(0, rest.find('\n'))});
}

void MessageMap::split_json(const Message& message, const std::function<void(const Record&)>& use) try {
  std::string line(message.text);
  std::replace_if(line.begin(), line.end(), is_line_break, ' ');
  window_.assign(line, ++messages_);
  memory_.reset();
  JsonScanner json(window_.begin(), memory_);
  while (!is_line_break(json.peek())) {
    const auto take = [&](std::uint32_t /*position*/) {
      if (json.peek() != '{') json.expected("an object");
      use(rewrite(json.skip(), message));
    };
    json.peek() == '[' ? void(json.each_element(take)) : take(0);
  }
} catch (const TextFault& fault) {
  throw window_.diagnose(fault);
}

/// `value` is an object in the window, or empty if the message is no JSON.
MessageMap::Record MessageMap::rewrite(std::string_view value, const Message& message) {
  const std::optional<std::uint64_t> sequence =
      sequence_.empty() ? std::nullopt : number_in<std::uint64_t>(find(value, sequence_));
  const bool is_vouched = !message.device.empty() && !device_key_.empty();
  if (entries_.empty() && !is_vouched) return {value, sequence};
  record_.clear();
  const auto add = [&](std::string_view name, std::string_view json) {
    record_.append(",").append(json_string(name)).append(":").append(json);
  };
  if (is_vouched) add(device_key_, as_json(message.device, key_is_text_));
  const auto is_free = [&](std::string_view name) { return !is_vouched || name != device_key_; };
  for (const auto& [name, entry] : entries_) {
    if (const std::string json = value_of(entry, value, message); !json.empty() && is_free(name)) add(name, json);
  }
  if (JsonScanner json(value.begin(), memory_); !value.empty()) {
    json.each_member([&](const Token& key) {
      const std::string_view member = json.skip();
      if (entries_.count(key.text) == 0 && is_free(key.text)) add(key.text, member);
    });
  }
  record_.replace(0, 1, "{").append("}");
  return {record_, sequence};
}

std::string MessageMap::value_of(const Entry& entry, std::string_view value, const Message& message) {
  const std::string_view path = entry.path;
  if (path == kWholeMessage) return as_json(message.text, entry.is_text);
  if (path == kTopic) return json_string(message.topic);
  const std::optional<std::uint64_t> level =
      starts_with(path, kTopic) ? number_in<std::uint64_t>(path.substr(kTopic.size() + 1)) : std::nullopt;
  return level ? as_json(level_of(message.topic, *level), entry.is_text) : std::string(find(value, path));
}

/// Empty if it is not there. A key may itself hold dots, and a number picks an element.
std::string_view MessageMap::find(std::string_view value, std::string_view path) {
  std::string_view found;
  JsonScanner json(value.begin(), memory_);
  const auto visit = [&](std::string_view step) {
    const std::string_view member = json.skip();
    if (path == step) found = member;
    if (found.empty() && starts_with(path, step) && path[step.size()] == '.')
      found = find(member, path.substr(step.size() + 1));
  };
  if (starts_with(value, "{")) json.each_member([&](const Token& key) { visit(key.text); });
  if (starts_with(value, "[")) json.each_element([&](std::uint32_t position) { visit(std::to_string(position)); });
  return found;
}

}  // namespace eplc::host
