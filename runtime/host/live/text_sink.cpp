#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/host/live/sink.h"
#include "runtime/host/text/result_format.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

PrintOptions print_options(const SinkOptions& options) {
  const std::string& path = options.endpoint.place;
  const bool is_csv = options.endpoint.kind == Endpoint::Kind::standard ? options.format == PrintOptions::Format::csv
                                                                        : has_extension(path, ".csv");
  if (!is_csv || options.chosen.empty()) return {PrintOptions::Format::jsonl, {}, {}, options.files_folder};
  if (options.revised)
    throw UsageError(options.endpoint.text + " takes CSV, which cannot retract a row; write JSON Lines or SQLite");
  if (options.chosen.size() != 1)
    throw UsageError(options.endpoint.text + " takes CSV, which holds one output; choose it with --output");
  return {PrintOptions::Format::csv, options.chosen.front(), {}, options.files_folder};
}

/// Lines for a file or standard output. A record says where in the file it belongs, and what is there already is not
/// written again.
class TextSink final : public Sink {
 public:
  explicit TextSink(const SinkOptions& options)
      : path_(options.endpoint.place), format_(options.outputs, print_options(options)) {}

  Position first_position() const override {
    struct stat status{};
    return !path_.empty() && stat(path_.c_str(), &status) == 0 ? static_cast<Position>(status.st_size) : 0;
  }

  void encode(const ResultRun& results, Position& position, Bytes& record) override {
    text_.clear();
    if (position == 0) format_.put_header(text_);
    if (format_.put(results.first, results.count, text_, results.coverage) > 0)
      complaint_.make("CSV leaves out remove-stream rows");
    Encoder{record}(position, text_.text());
    position += text_.text().size();
  }

  void write(const Consignment& consignment) override {
    Bytes lines;
    std::optional<Position> place;
    consignment.each_record([&](ByteView record, Offset /*end*/) {
      Decoder in(record);
      const Position position = in.number();
      if (!place) place = position;
      append(lines, in.bytes());
    });
    path_.empty() ? print(bytes_of(lines)) : append_to_file(place.value(), bytes_of(lines));
  }

 private:
  static void print(ByteView lines) try {
    File(dup(STDOUT_FILENO), "standard output").write(lines);
  } catch (const Error& error) {
    throw SinkClosed(error.what());
  }

  /// It is opened each time, so that it can be rotated.
  void append_to_file(Position place, ByteView lines) const {
    const File file(open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666), path_);
    Bytes present(std::min<std::uint64_t>(lines.size, std::max(file.size(), place) - place));
    const bool is_there = pread(file.descriptor(), present.data(), present.size(), static_cast<off_t>(place)) >= 0 &&
                          std::equal(present.begin(), present.end(), lines.begin());
    file.write(core::delivery::drop_front(lines, is_there ? present.size() : 0));
    if (file.size() > 0) file.sync();
  }

  const std::string path_;
  const ResultFormat format_;
  TextBuffer text_;
  Complaint complaint_;
};

}  // namespace

std::unique_ptr<Sink> open_text_sink(const SinkOptions& options) { return std::make_unique<TextSink>(options); }

}  // namespace eplc::host
