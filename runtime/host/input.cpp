#include "runtime/host/input.h"

#include "runtime/host/ordering.h"
#include "runtime/host/text/readers.h"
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

std::uint32_t input_for(Inputs inputs, const std::string& stream, const TextFile& text) {
  if (stream.empty() && inputs.size == 1) return 0;
  if (stream.empty()) {
    throw text.diagnose({text.begin(), "this is not a log of JSON lines", "give CSV as --input STREAM=FILE"});
  }
  if (const auto input = find_input(inputs, stream)) return *input;
  throw Error("the queries have no input stream " + quote(stream) + "; they have " + list_names(inputs));
}

std::unique_ptr<EventSource> open_reader(Inputs inputs, const std::string& stream, TextFile text,
                                         const InputOptions& options) {
  const std::string_view line = first_line(text);
  if (line == "[" || (starts_with(line, "[") && starts_with(trim(line.substr(1)), "{"))) {
    throw text.diagnose({line.begin(), "this is a JSON array, not JSON Lines", "convert it with: jq -c '.[]'"});
  }
  const bool is_json = line.empty() || line[0] == '{' || has_json_name(text);
  if (is_json && stream.empty()) return read_log(std::move(text), inputs, options);
  const std::uint32_t input = input_for(inputs, stream, text);
  return (is_json ? read_json_lines : read_csv)(std::move(text), inputs, input, options);
}

}  // namespace

std::unique_ptr<EventSource> open_text(Inputs inputs, const std::string& stream, TextFile text,
                                       const InputOptions& options) {
  return sort_by_time(open_reader(inputs, stream, std::move(text), options), inputs, options.lateness);
}

std::unique_ptr<EventSource> open_inputs(Inputs inputs, const InputOptions& options) {
  std::vector<std::unique_ptr<EventSource>> sources;
  sources.reserve(options.files.size());
  for (const InputFile& file : options.files) {
    sources.push_back(open_text(inputs, file.stream, TextFile::open(file.path), options));
  }
  return merge_by_time(std::move(sources));
}

}  // namespace eplc::host
