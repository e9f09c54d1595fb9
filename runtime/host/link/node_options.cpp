#include "runtime/host/link/node_options.h"

#include <algorithm>
#include <map>

namespace eplc::host {
namespace {

std::vector<std::string> senders_of(const core::Descriptor& fragment) {
  if (fragment.links == nullptr) return {};
  return {fragment.links->senders, fragment.links->senders + fragment.links->sender_count};
}

const char* receiver_of(const core::Descriptor& fragment) {
  return fragment.links != nullptr ? fragment.links->receiver : nullptr;
}

PrintOptions::Format parse_format(const std::string& text) {
  if (text != "jsonl" && text != "csv") throw UsageError("--format is jsonl or csv");
  return text == "csv" ? PrintOptions::Format::csv : PrintOptions::Format::jsonl;
}

class Parser {
 public:
  explicit Parser(const core::Descriptor& fragment) : fragment_(fragment), senders_(senders_of(fragment)) {}

  NodeOptions parse(const std::vector<std::string>& arguments) {
    for (auto at = arguments.begin(); at != arguments.end(); ++at) {
      if (set_flag(*at)) continue;
      const std::size_t equals = at->find('=');
      const std::string name = at->substr(0, equals);
      if (equals == std::string::npos && ++at == arguments.end())
        throw UsageError("'" + name + "' needs a value, or is no option");
      set(name, at->substr(equals + 1));
    }
    if (options_.help) return options_;
    connect_links();
    check_input();
    return options_;
  }

 private:
  bool set_flag(const std::string& name) {
    if (name == "--help" || name == "-h") return options_.help = true;
    return name == "--drain" && (options_.drain = true);
  }

  void set(const std::string& name, const std::string& value) {
    if (name == "--from") return add_sender(value);
    if (name == "--input") return options_.input.files.push_back(parse_input_file(value));
    if (name == "--to") {
      options_.links.to = parse_endpoint(value);
    } else if (name == "--time") {
      options_.input.time = parse_time_column(value);
    } else if (name == "--start") {
      options_.input.start = parse_instant(value);
    } else if (name == "--lateness") {
      options_.input.lateness = parse_duration(value);
    } else if (name == "--format") {
      options_.print.format = parse_format(value);
    } else if (name == "--output") {
      options_.print.output = value;
    } else if (name == "--script") {
      options_.script = parse_endpoint(value);
    } else if (name == "--report") {
      options_.report = parse_endpoint(value);
    } else {
      throw UsageError("there is no option '" + name + "'");
    }
  }

  /// `NODE=ENDPOINT`; the only sender need not be named.
  void add_sender(const std::string& value) {
    const std::size_t equals = value.find('=');
    const bool named = equals < value.find(':');
    if (senders_.empty()) throw UsageError("no node sends to this one, so it takes no --from");
    if (!named && senders_.size() > 1) throw UsageError("several nodes send to this one: write --from NODE=ENDPOINT");
    const std::string sender = named ? value.substr(0, equals) : senders_.front();
    if (std::count(senders_.begin(), senders_.end(), sender) == 0)
      throw UsageError("no node '" + sender + "' sends to this one");
    from_[sender] = parse_endpoint(named ? value.substr(equals + 1) : value);
  }

  void connect_links() {
    for (const std::string& sender : senders_) {
      if (from_.count(sender) == 0) throw UsageError("say where frames come from: --from " + sender + "=ENDPOINT");
      options_.links.from.push_back(from_[sender]);
    }
    const char* receiver = receiver_of(fragment_);
    if (receiver != nullptr && !options_.links.to)
      throw UsageError("say where " + std::string(receiver) + " is: --to ENDPOINT");
    if (receiver == nullptr && options_.links.to) throw UsageError("this node sends to no other, so it takes no --to");
  }

  void check_input() const {
    if (options_.script.has_value() != options_.report.has_value())
      throw UsageError("--script and --report go together");
    if (options_.script) return;
    const bool local = has_local_input(fragment_);
    if (local && options_.input.files.empty()) throw UsageError("say where events come from: --input [STREAM=]FILE");
    if (!local && !options_.input.files.empty())
      throw UsageError("this node reads only its links, so it takes no --input");
    if (senders_.size() + (local ? 1 : 0) > 1 && !options_.input.start) {
      throw UsageError("this node merges several inputs: give it, and the nodes before it, the same --start");
    }
  }

  const core::Descriptor& fragment_;
  std::vector<std::string> senders_;
  std::map<std::string, Endpoint> from_;
  NodeOptions options_;
};

}  // namespace

NodeOptions parse_node_options(const core::Descriptor& fragment, const std::vector<std::string>& arguments) {
  return Parser(fragment).parse(arguments);
}

std::string node_usage(const core::Descriptor& fragment, const std::string& program) {
  std::string usage = "Usage: " + program;
  if (has_local_input(fragment)) usage += " --input [STREAM=]FILE...";
  for (const std::string& sender : senders_of(fragment)) usage += " --from " + sender + "=ENDPOINT";
  if (receiver_of(fragment) != nullptr) usage += " --to ENDPOINT";
  return usage + R"( [OPTIONS]

  --start TIME          when the clock starts; by default as the first event or frame says
  --time COLUMN[:UNIT]  the time column of input files
  --lateness DURATION   how far a row may go back in time
  --drain               close open windows at the end of input
  --format jsonl|csv    how results are printed
  --output NAME         print only this output

An ENDPOINT is one of
  listen:[ADDRESS:]PORT  wait for one TCP connection, on loopback unless there is an address
  tcp:HOST:PORT          connect, and keep trying for a minute
  serial:DEVICE[:BAUD]   a serial line, 8N1, by default at 115200 baud
  file:PATH              frames in a file
  fd:N                   an inherited file descriptor
)";
}

}  // namespace eplc::host
