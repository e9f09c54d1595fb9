#include <algorithm>

#include "runtime/host/text/json_event.h"
#include "runtime/host/text/readers.h"
#include "runtime/host/text/row_reader.h"
#include "runtime/host/text/times.h"

namespace eplc::host {
namespace {

/// Reads an object from each line that is not empty. `Format::read_line` takes it.
template <class Format>
class LineReader : public RowReader {
 private:
  friend Format;

  LineReader(TextFile file, Inputs inputs, const InputOptions& options) : RowReader(std::move(file), inputs, options) {}

  /// The time at `value`, if it is a plain integer.
  static std::optional<core::Time> plain_time(const char* value) {
    core::Time time = 0;
    const char* end = scan_integer(value, time);
    return end != nullptr && ends_json_value(*end) ? std::optional(time) : std::nullopt;
  }

  Token token_at(const char* value) { return JsonScanner(value, memory_).scalar(); }

  void read_rows() final {
    while (has_room()) {
      JsonScanner json(file_.begin(), memory_);
      if (!is_line_break(json.peek())) static_cast<Format*>(this)->read_line(json);
      file_.consume(skip_line_break(json.here()));
    }
  }
};

void require_end_of_line(JsonScanner& json) {
  if (!is_line_break(json.peek())) throw TextFault{json.here(), "expected the end of the line after the object"};
}

class FlatReader final : public LineReader<FlatReader> {
 public:
  FlatReader(TextFile file, Inputs inputs, std::uint32_t input, const InputOptions& options)
      : LineReader(std::move(file), inputs, options),
        input_(input),
        fields_(field_trees(fields_of(inputs[input]))),
        has_key_(fields_.size()) {}

  void read_line(JsonScanner& json) {
    const char* line = json.here();
    if (time_key_.empty()) learn_keys(json);
    char* event = new_event(input_);
    JsonEvent filler(json, memory_, event);
    const char* time = nullptr;
    std::size_t next = 0;
    json.each_member([&](const Token& key) {
      if (key.text == time_key_) time = json.here();
      filler.read_member(key.text, fields_, next);
      if (next > 0) has_key_[next - 1] = 1;
    });
    require_end_of_line(json);
    if (time == nullptr) throw TextFault{line, "this row has no time", "the first row has it in " + quote(time_key_)};
    const auto plain = times_are_plain() ? plain_time(time) : std::nullopt;
    add({plain ? *plain : column_time(token_at(time), time_key_), input_, event}, time);
  }

  /// Rows may leave keys out, but a key that none has is probably misspelled.
  std::vector<std::string> warnings() const override {
    std::vector<std::string> all;
    for (std::size_t i = 0; i < fields_.size() && !time_key_.empty(); ++i) {
      if (has_key_[i] != 0 || !fields_[i].wanted || fields_[i].info.type == core::FieldType::dynamic) continue;
      all.push_back("no row of " + file_.name() + " has the key " + quote(fields_[i].name) + ", so it was always null");
    }
    return all;
  }

 private:
  void learn_keys(JsonScanner json) {
    const char* line = json.here();
    std::vector<std::string> keys;
    json.each_member([&](const Token& key) {
      keys.emplace_back(key.text);
      json.skip();
    });
    const auto is_stray_key = [&](std::string_view name) {
      return std::count(keys.begin(), keys.end(), name) > 0 &&
             std::none_of(fields_.begin(), fields_.end(), [&](const FieldTree& field) { return field.name == name; });
    };
    if (is_stray_key("stream") && is_stray_key("event")) {
      throw TextFault{line, "this is a log, whose lines name their own streams", "give it as --input FILE"};
    }
    const auto time = find_time_column(keys, options_.time);
    if (!time) throw no_time_column(line, options_.time);
    time_key_ = keys[*time];
  }

  std::uint32_t input_;
  std::vector<FieldTree> fields_;
  std::vector<char> has_key_;
  std::string time_key_;
};

class LogReader final : public LineReader<LogReader> {
 public:
  LogReader(TextFile file, Inputs inputs, const InputOptions& options)
      : LineReader(std::move(file), inputs, options), inputs_(inputs) {
    for (const core::InputInfo& input : inputs) fields_.push_back(field_trees(fields_of(input)));
  }

  void read_line(JsonScanner& json) {
    const char* begin = json.here();
    Line line;
    json.each_member([&](const Token& key) { read_member(key, json, line); });
    require_end_of_line(json);
    if (line.input == kClockOnly ? line.body != nullptr || line.stray_key != nullptr : line.body == nullptr) {
      throw TextFault{begin, R"(a line of a log has "stream", "time" and "event", or "time" alone)",
                      "give the rows of one stream as --input STREAM=FILE"};
    }
    if (line.time == nullptr) throw TextFault{begin, R"(this line has no "time")"};
    if (line.body != nullptr && line.event == nullptr) {
      JsonScanner body(line.body, memory_);
      read_event(body, line);
    }
    const auto plain = plain_time(line.time);
    add({plain ? *plain : parse_time(token_at(line.time), TimeUnit::milliseconds, numbers_), line.input, line.event},
        line.time);
  }

 private:
  struct Line {
    std::uint32_t input = kClockOnly;
    const char* time = nullptr;
    const char* body = nullptr;
    const char* stray_key = nullptr;
    char* event = nullptr;
  };

  void read_member(const Token& key, JsonScanner& json, Line& line) {
    if (key.text == "stream" && line.input == kClockOnly) {
      line.input = input_named(json.scalar());
      return;
    }
    if (key.text == "time") {
      line.time = json.here();
    } else if (key.text == "event") {
      line.body = json.here();
      if (line.input != kClockOnly) return read_event(json, line);
    } else if (key.text == "kind") {
      return require_insert(json.scalar());
    } else {
      line.stray_key = key.where;
    }
    json.skip();
  }

  void read_event(JsonScanner& json, Line& line) {
    line.event = new_event(line.input);
    JsonEvent(json, memory_, line.event).read_object(fields_[line.input]);
  }

  std::uint32_t input_named(const Token& name) {
    if (last_input_ < inputs_.size && name.text == inputs_[last_input_].name) return last_input_;
    const auto input = find_input(inputs_, name.text);
    if (!input) {
      throw TextFault{name.where, "the queries have no input stream " + quote(name.text),
                      "they have " + list_names(inputs_)};
    }
    return last_input_ = *input;
  }

  static void require_insert(const Token& kind) {
    if (kind.text == "insert") return;
    throw TextFault{kind.where, "a line of kind " + quote(kind.text) + " cannot be input", "input only adds events"};
  }

  Inputs inputs_;
  std::vector<std::vector<FieldTree>> fields_;
  std::uint32_t last_input_ = 0;
};

}  // namespace

std::unique_ptr<EventSource> read_json_lines(TextFile file, Inputs inputs, std::uint32_t input,
                                             const InputOptions& options) {
  return std::make_unique<FlatReader>(std::move(file), inputs, input, options);
}

std::unique_ptr<EventSource> read_log(TextFile file, Inputs inputs, const InputOptions& options) {
  return std::make_unique<LogReader>(std::move(file), inputs, options);
}

}  // namespace eplc::host
