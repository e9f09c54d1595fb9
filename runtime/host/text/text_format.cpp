#include "runtime/host/text/text_format.h"

#include "runtime/host/text/csv_parser.h"
#include "runtime/host/text/json_formats.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

/// Consumes empty lines, and gives the first that is not; nothing if the file has none.
std::string_view first_line(TextFile& text) {
  while (!text.empty() || text.extend()) {
    const char* end = end_of_line(text.begin());
    if (const std::string_view line = trim(between(text.begin(), end)); !line.empty()) return line;
    text.consume(skip_line_break(end));
  }
  return {};
}

/// A stray first line of such a file is then refused as JSON, not searched for a CSV header.
bool has_json_name(const TextFile& text) {
  const std::string_view extension = std::string_view(text.name()).substr(text.name().rfind('.') + 1);
  return extension == "jsonl" || extension == "ndjson";
}

}  // namespace

std::uint32_t input_for(Inputs inputs, const std::string& stream, const TextWindow& text) {
  if (stream.empty() && inputs.size == 1) return 0;
  if (stream.empty()) {
    throw text.diagnose({text.begin(), "this is not a log of JSON lines", "give CSV as --input STREAM=FILE"});
  }
  if (const auto input = find_input(inputs, stream)) return *input;
  throw Error("the queries have no input stream " + quote(stream) + "; they have " + list_names(inputs));
}

MakeParser choose_format(Inputs inputs, const std::string& stream, TextFile& text, const InputOptions& options) {
  const std::string_view line = first_line(text);
  if (line == "[" || (starts_with(line, "[") && starts_with(trim(line.substr(1)), "{"))) {
    throw text.diagnose({line.begin(), "this is a JSON array, not JSON Lines", "convert it with: jq -c '.[]'"});
  }
  const bool is_json = line.empty() || line[0] == '{' || has_json_name(text);
  if (is_json && stream.empty()) return [=] { return make_log_parser(inputs, options); };
  const std::uint32_t input = input_for(inputs, stream, text);
  if (is_json) return [=] { return make_flat_json_parser(inputs, input, options); };
  const std::vector<FieldTree> fields = field_trees(fields_of(inputs[input]));
  const CsvHeader header = read_csv_header(text, flatten(fields), options);
  return [=] { return make_csv_parser(inputs, input, header, options); };
}

}  // namespace eplc::host
