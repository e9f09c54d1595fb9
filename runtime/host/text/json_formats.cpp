#include "runtime/host/text/json_formats.h"

#include <algorithm>

#include "runtime/host/text/json_event.h"
#include "runtime/host/text/json_parser.h"

namespace eplc::host {
namespace {

/// Reads the value of `id` or `kind` into the row; null is none. False, with nothing read, for any other key.
bool read_revision_key(const Token& key, JsonScanner& json, RowParser::Row& row) {
  if (key.text != "id" && key.text != "kind") return false;
  if (!json.take_null()) (key.text == "id" ? row.id : row.kind) = json.scalar();
  return true;
}

class FlatParser final : public JsonParser {
 public:
  FlatParser(Inputs inputs, std::uint32_t input, const InputOptions& options)
      : JsonParser(inputs, options), input_(input), fields_(schema_[input]), has_key_(fields_.size()) {}

  std::vector<std::string> missing_keys() const override {
    std::vector<std::string> names;
    for (const FieldTree& field : fields_) {
      if (field.wanted && field.info.type != core::FieldType::dynamic && !has_seen(field.name))
        names.push_back(field.name);
    }
    return names;
  }

 private:
  Row read_line(JsonScanner& json) override {
    const char* line = json.here();
    if (habits.time_key.empty() && !options_.untimed) learn_keys(json);
    char* event = new_event(input_);
    JsonEvent filler(json, block.memory, event);
    const char* time = nullptr;
    std::size_t next = 0;
    Row row;
    json.each_member([&](const Token& key) {
      if (key.text == habits.time_key && !key.text.empty()) time = json.here();
      if (takes_revisions && !is_field(key.text) && read_revision_key(key, json, row)) return;
      filler.read_member(key.text, fields_, next);
      if (next > 0) has_key_[next - 1] = 1;
    });
    require_end_of_line(json);
    if (time == nullptr && !default_time) {
      throw TextFault{line, "this row has no time", "the first row has it in " + quote(habits.time_key)};
    }
    const core::Time when = time != nullptr ? time_at(time, habits.time_key) : *default_time;
    return {json.here(), Event{when, input_, event}, time, row.id, row.kind};
  }

  bool is_field(std::string_view key) const {
    return std::any_of(fields_.begin(), fields_.end(), [&](const FieldTree& field) { return field.name == key; });
  }

  JsonCutter& cutter() override {
    if (!cutter_ || cutter_key_ != habits.time_key) {
      cutter_key_ = habits.time_key;
      cutter_.emplace(inputs_, schema_, input_, cutter_key_);
    }
    return *cutter_;
  }

  bool has_seen(const std::string& name) const {
    const auto is_seen = [&](const FieldTree& field) {
      return field.name == name && has_key_[&field - fields_.data()] != 0;
    };
    return std::any_of(fields_.begin(), fields_.end(), is_seen) ||
           (cutter_ && cutter_->sheet(input_).keys().has_seen(name));
  }

  void learn_keys(JsonScanner json) {
    const char* line = json.here();
    std::vector<std::string> keys;
    json.each_member([&](const Token& key) {
      keys.emplace_back(key.text);
      json.skip();
    });
    const auto is_stray_key = [&](std::string_view name) {
      return std::count(keys.begin(), keys.end(), name) > 0 && !is_field(name);
    };
    if (is_stray_key("stream") && is_stray_key("event")) {
      throw TextFault{line, "this is a log, whose lines name their own streams", "give it as --input FILE"};
    }
    const auto time = find_time_column(keys, options_.time);
    if (!time && !default_time) throw no_time_column(line, options_.time);
    if (time) habits.time_key = keys[*time];
  }

  std::uint32_t input_;
  const std::vector<FieldTree>& fields_;
  std::vector<char> has_key_;
  std::optional<JsonCutter> cutter_;
  std::string cutter_key_;
};

class LogParser final : public JsonParser {
 public:
  LogParser(Inputs inputs, const InputOptions& options) : JsonParser(inputs, options), cutter_(inputs, schema_) {}

 private:
  struct Line {
    std::uint32_t input = kClockOnly;
    const char* time = nullptr;
    const char* body = nullptr;
    const char* stray_key = nullptr;
    char* event = nullptr;
  };

  Row read_line(JsonScanner& json) override {
    const char* begin = json.here();
    Line line;
    Row row;
    json.each_member([&](const Token& key) {
      if (!takes_revisions || !read_revision_key(key, json, row)) read_member(key, json, line);
    });
    require_end_of_line(json);
    if (row.kind && is_one_of(row.kind->text, {"delete"})) {
      line.body = nullptr;
    } else if (line.input == kClockOnly ? line.body != nullptr || line.stray_key != nullptr || row.id || row.kind
                                        : line.body == nullptr) {
      throw TextFault{begin, R"(a line of a log has "stream", "time" and "event", or "time" alone)",
                      "give the rows of one stream as --input STREAM=FILE"};
    }
    if (line.time == nullptr && !default_time) throw TextFault{begin, R"(this line has no "time")"};
    if (line.body != nullptr && line.event == nullptr) {
      JsonScanner body(line.body, block.memory);
      read_event(body, line);
    }
    const core::Time time = line.time != nullptr ? time_at(line.time, "time") : *default_time;
    return {json.here(), Event{time, line.input, line.event}, line.time, row.id, row.kind};
  }

  JsonCutter& cutter() override { return cutter_; }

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
    JsonEvent(json, block.memory, line.event).read_object(schema_[line.input]);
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
    if (is_one_of(kind.text, {"replace", "delete"})) {
      throw TextFault{kind.where,
                      "a line of kind " + quote(kind.text) + " revises an earlier one, and no history is kept",
                      "say how far back revisions may reach with --history DURATION"};
    }
    throw TextFault{kind.where, "a line of kind " + quote(kind.text) + " cannot be input", "input only adds events"};
  }

  JsonCutter cutter_;
  std::uint32_t last_input_ = 0;
};

}  // namespace

std::unique_ptr<RowParser> make_flat_json_parser(Inputs inputs, std::uint32_t input, const InputOptions& options) {
  return std::make_unique<FlatParser>(inputs, input, options);
}

std::unique_ptr<RowParser> make_log_parser(Inputs inputs, InputOptions options) {
  options.time.unit = TimeUnit::milliseconds;
  options.untimed = false;
  return std::make_unique<LogParser>(inputs, options);
}

}  // namespace eplc::host
