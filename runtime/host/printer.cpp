#include "runtime/host/printer.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <type_traits>

#include "runtime/host/error.h"
#include "runtime/host/text/field_tree.h"
#include "runtime/host/text/text_buffer.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

/// A number or a boolean is the same in both formats.
template <class T>
EPLC_INLINE void put_plain(TextBuffer& text, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    text.put(value ? "true" : "false");
  } else if constexpr (std::is_integral_v<T>) {
    text.put_integer(value);
  } else {
    text.put_floating(value);
  }
}

void put_json_scalar(TextBuffer& text, core::FieldType type, const char* at) {
  with_type(type, [&](auto zero) {
    const auto value = load<decltype(zero)>(at);
    if constexpr (std::is_same_v<decltype(zero), core::Text>) {
      type == core::FieldType::dynamic ? text.put({value.data, value.size})
                                       : text.put_json_string({value.data, value.size});
    } else {
      const bool needs_quotes = !std::isfinite(value);
      if (needs_quotes) text.put('"');
      put_plain(text, value);
      if (needs_quotes) text.put('"');
    }
  });
}

void put_json_value(TextBuffer& text, const FieldTree& field, const char* row, std::uint32_t element);

void put_json_object(TextBuffer& text, const std::vector<FieldTree>& fields, const char* row, std::uint32_t element) {
  text.put('{');
  for (const FieldTree& field : fields) {
    if (&field != fields.data()) text.put(',');
    text.put(field.json_key);
    put_json_value(text, field, row, element);
  }
  text.put('}');
}

void put_json_value(TextBuffer& text, const FieldTree& field, const char* row, std::uint32_t element) {
  const char* value = find_value(field.info, row, element);
  if (value == nullptr) return text.put("null");
  if (field.info.is_list && element == kWhole) {
    text.put('[');
    for (std::uint32_t i = 0; i < load<eplc_list>(value).size; ++i) {
      if (i > 0) text.put(',');
      put_json_value(text, field, row, i);
    }
    return text.put(']');
  }
  if (!field.info.is_struct) return put_json_scalar(text, field.info.type, value);
  load<bool>(value) ? put_json_object(text, field.members, row, element) : text.put("null");
}

/// Gathers the lines that `Format::put_line` writes, and writes them to a file in large pieces.
template <class Format>
class Printer : public ResultSink {
 public:
  void take(const eplc_result* result, std::size_t count) final {
    for (; count > 0; --count, result = eplc_next_result(result)) {
      if (only_ && result->output != *only_) continue;
      static_cast<Format*>(this)->put_line(*result, reinterpret_cast<const char*>(result));
      if (text_.text().size() >= kWriteSize) write();
    }
  }

  void flush() final {
    write();
    if (error_ != 0) throw Error(std::string("cannot write the results: ") + std::strerror(error_));
  }

 private:
  friend Format;

  static constexpr std::size_t kWriteSize = std::size_t{64} << 10;

  Printer(int file, std::optional<std::uint32_t> only) : file_(file), only_(only) {}

  void write() {
    for (std::string_view rest = text_.text(); !rest.empty() && error_ == 0;) {
      const ssize_t size = ::write(file_, rest.data(), rest.size());
      if (size >= 0) rest.remove_prefix(static_cast<std::size_t>(size));
      if (size < 0 && errno != EINTR) error_ = errno;
    }
    text_.clear();
  }

  TextBuffer text_;
  int file_;
  std::optional<std::uint32_t> only_;
  int error_ = 0;
};

class JsonPrinter final : public Printer<JsonPrinter> {
 public:
  JsonPrinter(Outputs outputs, std::optional<std::uint32_t> only, int file) : Printer(file, only) {
    for (const core::OutputInfo& output : outputs) {
      TextBuffer head;
      head.put(R"({"stream":)");
      head.put_json_string(output.name);
      head.put(R"(,"time":)");
      outputs_.push_back({std::string(head.text()), field_trees(fields_of(output))});
    }
  }

  void put_line(const eplc_result& result, const char* row) {
    const Output& output = outputs_[result.output];
    text_.put(output.head);
    text_.put_integer(result.time);
    if (result.removed) text_.put(R"(,"kind":"remove")");
    text_.put(R"(,"event":)");
    put_json_object(text_, output.fields, row, kWhole);
    text_.put("}\n");
  }

 private:
  struct Output {
    std::string head;
    std::vector<FieldTree> fields;
  };
  std::vector<Output> outputs_;
};

class CsvPrinter final : public Printer<CsvPrinter> {
 public:
  CsvPrinter(Outputs outputs, std::uint32_t only, int file)
      : Printer(file, only), trees_(field_trees(fields_of(outputs[only]))), columns_(flatten(trees_)) {
    for (const FlatField& column : columns_) {
      if (&column != columns_.data()) text_.put(',');
      text_.put_csv_cell(column.name);
    }
    text_.put('\n');
  }

  void put_line(const eplc_result& result, const char* row) {
    if (result.removed) {
      ++removed_;
      return;
    }
    for (const FlatField& column : columns_) {
      if (&column != columns_.data()) text_.put(',');
      if (const char* value = find_value(column.field->info, row, kWhole)) put_cell(*column.field, row, value);
    }
    text_.put('\n');
  }

  std::vector<std::string> warnings() const override {
    if (removed_ == 0) return {};
    return {"CSV cannot mark remove-stream rows, and left out " + std::to_string(removed_) + "; use --format jsonl"};
  }

 private:
  void put_cell(const FieldTree& field, const char* row, const char* at) {
    if (field.info.is_list) {
      json_.clear();
      put_json_value(json_, field, row, kWhole);
      return text_.put_csv_cell(json_.text());
    }
    with_type(field.info.type, [&](auto zero) {
      const auto value = load<decltype(zero)>(at);
      if constexpr (std::is_same_v<decltype(zero), core::Text>) {
        text_.put_csv_cell({value.data, value.size});
      } else {
        put_plain(text_, value);
      }
    });
  }

  std::vector<FieldTree> trees_;
  std::vector<FlatField> columns_;
  TextBuffer json_;
  std::uint64_t removed_ = 0;
};

std::optional<std::uint32_t> chosen_output(Outputs outputs, const std::string& name) {
  if (name.empty()) return outputs.size == 1 ? std::optional(0U) : std::nullopt;
  for (std::uint32_t i = 0; i < outputs.size; ++i) {
    if (outputs[i].name == name) return i;
  }
  throw UsageError("the queries have no output " + quote(name) + "; they have " + list_names(outputs));
}

}  // namespace

std::unique_ptr<ResultSink> make_printer(Outputs outputs, const PrintOptions& options, int file) {
  const std::optional<std::uint32_t> only = chosen_output(outputs, options.output);
  if (options.format == PrintOptions::Format::jsonl) return std::make_unique<JsonPrinter>(outputs, only, file);
  if (!only) throw UsageError("CSV holds one output; choose it with --output. The queries have " + list_names(outputs));
  return std::make_unique<CsvPrinter>(outputs, *only, file);
}

}  // namespace eplc::host
