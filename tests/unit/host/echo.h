#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "runtime/host/input.h"
#include "runtime/host/printer.h"

namespace eplc::host::test {

using Type = core::FieldType;
using Format = PrintOptions::Format;

inline TextFile text_in_pieces(const std::string& text, std::size_t piece) {
  return {"in", [text, piece, given = std::size_t{0}](char* buffer, std::size_t capacity) mutable {
            const std::size_t size = text.copy(buffer, std::min(piece, capacity), given);
            given += size;
            return size;
          }};
}

/// A stream `S` whose events are laid out as results too, so that what was read can be printed.
class Echo {
 public:
  struct Field {
    const char* name;
    Type type;
    std::int32_t parent = -1;
    bool is_list = false;
    bool is_struct = false;
    bool used = true;
  };

  Echo(std::initializer_list<Field> fields) {
    std::uint32_t size = sizeof(eplc_result);
    for (const Field& field : fields) {
      fields_.push_back(
          {field.name, field.type, field.is_list, field.is_struct, field.used, field.parent, size, size + 16});
      size += 24;
    }
    const auto count = static_cast<std::uint32_t>(fields_.size());
    input_ = {"S", fields_.data(), count, size, nullptr, nullptr};
    output_ = {"S", fields_.data(), count, size};
  }

  /// `time:event` for each event. It is the same however the text arrives.
  std::string operator()(const std::string& text, const char* stream = "S") const {
    std::string whole = brief(print(*open(text, stream, SIZE_MAX), Format::jsonl));
    for (const std::size_t piece : {1, 7}) CHECK(brief(print(*open(text, stream, piece), Format::jsonl)) == whole);
    return whole;
  }

  std::unique_ptr<EventSource> open(const std::string& text, const char* stream = "S",
                                    std::size_t piece = SIZE_MAX) const {
    return open_text({&input_, 1}, stream, text_in_pieces(text, piece), options);
  }

  Inputs inputs() const { return {&input_, 1}; }

  /// The error that opening or reading gives.
  std::string error(const std::string& text, const char* stream = "S") const {
    try {
      for (const auto source = open(text, stream); source->read().size > 0;) continue;
    } catch (const Error& fault) {
      return fault.what();
    }
    return "no error";
  }

  std::string print(EventSource& source, Format format) const {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
    const auto printer = make_printer({&output_, 1}, {format, {}}, fileno(file.get()));
    for (Events events = source.read(); events.size > 0; events = source.read()) {
      for (const Event& event : events) {
        if (event.input == kClockOnly) continue;
        std::vector<std::uint64_t> result(input_.event_size / 8);
        std::memcpy(result.data(), event.fields, input_.event_size);
        store(result.data(), 0, eplc_result{event.time, input_.event_size, 0, false});
        printer->take(reinterpret_cast<const eplc_result*>(result.data()), 1);
      }
    }
    printer->flush();
    std::string text(static_cast<std::size_t>(lseek(fileno(file.get()), 0, SEEK_END)), ' ');
    REQUIRE(pread(fileno(file.get()), text.data(), text.size(), 0) == static_cast<ssize_t>(text.size()));
    return text;
  }

  static std::string brief(std::string text) {
    for (const auto& [from, to] : {std::pair{R"({"stream":"S","time":)", ""}, {R"(,"event":)", ":"}, {"}\n", " "}}) {
      for (std::size_t at = 0; (at = text.find(from, at)) != text.npos;) text.replace(at, std::strlen(from), to);
    }
    return text.substr(0, text.size() - 1);
  }

  InputOptions options;

 private:
  std::vector<core::FieldInfo> fields_;
  core::InputInfo input_{};
  core::OutputInfo output_{};
};

#define CHECK_HAS(text, part) CHECK_MESSAGE((text).find(part) != std::string::npos, (text))

}  // namespace eplc::host::test
