#include "runtime/host/node/options.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "runtime/host/node/senders.h"
#include "runtime/host/revision/envelope.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

using Words = std::vector<std::string>;

Words receivers_of(const core::Descriptor& fragment) {
  Words names;
  for (std::uint32_t i = 0; fragment.links != nullptr && i < fragment.links->uplink_count; ++i)
    names.emplace_back(fragment.links->uplinks[i].node);
  return names;
}

Words senders_of(const core::Descriptor& fragment) {
  Words names;
  for (const SenderClass& senders : sender_classes(fragment)) names.push_back(senders.node);
  return names;
}

template <class Infos>
Words names_in(Infos infos) {
  Words names;
  for (const auto& info : infos) names.emplace_back(info.name);
  return names;
}

/// What one of the options that take `[NAME=]ENDPOINT` has been given.
struct Attachments {
  Role role;
  const char* option;
  Words names;
  std::vector<Attachment>& list;
  /// How many of the first are defaults.
  std::size_t defaults = 0;
};

class OptionParser {
 public:
  explicit OptionParser(const core::Descriptor& fragment)
      : fragment_(fragment),
        from_{Role::link, "--from", senders_of(fragment), options_.from},
        to_{Role::link, "--to", receivers_of(fragment), options_.to},
        read_{Role::source, "--read", names_in(revision::declared_inputs(inputs_of(fragment))), options_.sources},
        load_{Role::source, "--load", read_.names, options_.tables},
        write_{Role::sink, "--write", names_in(outputs_of(fragment)), options_.sinks} {
    write_.names.emplace_back(kLateOutput);
  }

  NodeOptions parse(const Words& defaults, const Words& arguments) {
    // `eplc run` supplies all, and nothing of the system file's wiring is touched.
    if (std::none_of(arguments.begin(), arguments.end(),
                     [](const std::string& word) { return starts_with(word, "--script"); }))
      take(defaults);
    mark_defaults();
    if (std::count(arguments.begin(), arguments.end(), "--replica") > 0) take(Words(of_second_));
    mark_defaults();
    const std::vector<InputFile> default_files = std::exchange(options_.input.files, {});
    take(arguments);
    if (options_.help || options_.link_ids) return options_;
    const bool has_own_input = !options_.input.files.empty();
    if (!has_own_input && options_.sources.size() == read_.defaults) options_.input.files = default_files;
    if (has_own_input) options_.sources.erase(options_.sources.begin(), options_.sources.begin() + read_.defaults);
    if (!options_.device.empty()) options_.keys.name += "/" + options_.device;
    check_links();
    check_input();
    return options_;
  }

 private:
  void mark_defaults() {
    for (Attachments* given : {&from_, &to_, &read_, &load_, &write_}) given->defaults = given->list.size();
  }

  void take(const Words& arguments) {
    last_.clear();
    for (auto at = arguments.begin(); at != arguments.end(); ++at) {
      if (set_flag(*at)) continue;
      const std::size_t equals = at->find('=');
      const std::string name = at->substr(0, equals);
      if (equals == std::string::npos && ++at == arguments.end())
        throw UsageError("'" + name + "' needs a value, or is no option");
      set(name, at->substr(equals + 1));
    }
  }

  bool set_flag(const std::string& name) {
    const std::map<std::string, bool*> flags{{"--help", &options_.help},
                                             {"-h", &options_.help},
                                             {"--drain", &options_.drain},
                                             {"--retired", &options_.retired},
                                             {"--replica", &options_.replica.is_second},
                                             {"--lead", &options_.replica.is_forced},
                                             {"--link-ids", &options_.link_ids}};
    return flags.count(name) != 0 && (*flags.at(name) = true);
  }

  void set(const std::string& name, const std::string& value) {
    NodeOptions& o = options_;
    const std::map<std::string, std::function<void()>> setters{
        {"--from", [&] { attach(from_, value); }},
        {"--to", [&] { attach(to_, value); }},
        {"--read", [&] { attach(read_, value); }},
        {"--load", [&] { attach_table(value); }},
        {"--write", [&] { attach(write_, value); }},
        {"--metrics", [&] { last_ = {&o.metrics.emplace(make_attachment(Role::metrics, "", value))}; }},
        {"--control", [&] { o.control = make_attachment(Role::metrics, "", value).endpoint; }},
        {"--with", [&] { refine(value); }},
        {"--input", [&] { o.input.files.push_back(parse_input_file(value)); }},
        {"--time", [&] { o.input.time = parse_time_column(value); }},
        {"--start", [&] { o.input.start = parse_instant(value); }},
        {"--lateness", [&] { o.input.lateness = parse_duration(value); }},
        {"--format", [&] { o.print.format = parse_format(value); }},
        {"--output", [&] { o.print.output = value; }},
        {"--files", [&] { o.input.files_folder = value; }},
        {"--save-files", [&] { o.print.files_folder = value; }},
        {"--state", [&] { o.ledger.folder = value; }},
        {"--checkpoint", [&] { o.ledger.checkpoint_ms = parse_duration(value); }},
        {"--previous", [&] { o.previous = value; }},
        {"--keys", [&] { o.keys.folder = value; }},
        {"--device", [&] { o.device = value; }},
        {"--node", [&] { o.keys.name = value; }},
        {"--program", [&] { o.ledger.program = value; }},
        {"--mute", [&] { o.muted.push_back(value); }},
        {"--second", [&] { of_second_.push_back(value); }},
        {"--urgent", [&] { o.urgent.push_back(value); }},
        {"--predicted",
         [&] { o.predictions[value.substr(0, value.find('='))] = std::strtod(&value[value.find('=') + 1], nullptr); }},
        {"--load-model", [&] { o.load_models.push_back(value); }},
        {"--faults", [&] { o.faults = parse_faults(value); }},
        {"--script", [&] { o.script = parse_endpoint(value); }},
        {"--report", [&] { o.report = parse_endpoint(value); }}};
    if (o.replica.set(name, value)) return;
    if (setters.count(name) == 0) throw UsageError("there is no option '" + name + "'");
    setters.at(name)();
  }

  /// A table is no stream that could be read.
  void attach_table(const std::string& value) {
    attach(load_, value);
    if (last_.size() != 1 || !last_.front()->is_table())
      throw UsageError("--load takes TABLE=sqlite:PATH or TABLE=history:PATH");
    read_.names.erase(std::remove(read_.names.begin(), read_.names.end(), last_.front()->name), read_.names.end());
  }

  /// Without a name, it is for all but the streams that are kept.
  void attach(Attachments& given, const std::string& value) {
    const std::size_t equals = value.find('=');
    const auto named = std::find_if(given.names.begin(), given.names.end(),
                                    [&](const std::string& name) { return starts_with(value, name + "="); });
    const bool has_name = named != given.names.end() || (equals != std::string::npos && equals < value.find(':'));
    const std::string name = named != given.names.end() ? *named : value.substr(0, equals);
    Words names = has_name ? Words{name} : given.names;
    if (!has_name) names.erase(std::remove_if(names.begin(), names.end(), is_kept_output), names.end());
    const std::string node = &given == &from_ ? name.substr(0, name.find('/')) : name;
    if (given.names.empty() || (has_name && std::count(given.names.begin(), given.names.end(), node) == 0))
      throw UsageError(std::string("this node takes no ") + given.option + (has_name ? " for " + quote(name) : ""));
    for (const std::string& one : names)
      add(given, make_attachment(given.role, one, value.substr(has_name ? name.size() + 1 : 0)));
    last_.clear();
    for (std::size_t i = given.list.size() - names.size(); i < given.list.size(); ++i) last_.push_back(&given.list[i]);
  }

  /// It keeps the settings of a default that it replaces, but for security, which goes with the address.
  static void add(Attachments& given, Attachment attachment) {
    for (std::size_t i = given.defaults; i-- > 0;) {
      if (given.list[i].name != attachment.name) continue;
      given.list[i].endpoint = attachment.endpoint;
      attachment = given.list[i];
      given.list.erase(given.list.begin() + static_cast<std::ptrdiff_t>(i));
      --given.defaults;
    }
    given.list.push_back(std::move(attachment));
  }

  void refine(const std::string& value) {
    const std::size_t equals = value.find('=');
    if (last_.empty() || equals == std::string::npos)
      throw UsageError("--with KEY=VALUE follows the endpoint that it is about");
    for (Attachment* attachment : last_) attachment->set(value.substr(0, equals), value.substr(equals + 1));
  }

  void check_links() {
    const auto has_endpoint = [](const Attachment& link) { return link.endpoint.text != kNowhere; };
    std::vector<Attachment>& from = options_.from;
    from.erase(std::stable_partition(from.begin(), from.end(), has_endpoint), from.end());
    for (const std::string& sender : from_.names) {
      if (!options_.retired &&
          std::none_of(from.begin(), from.end(), [&](const Attachment& link) { return is_of_node(link.name, sender); }))
        throw UsageError("say where frames come from: --from " + sender + "=ENDPOINT");
    }
    std::vector<Attachment> to;
    for (const std::string& receiver : to_.names) {
      const auto link = std::find_if(options_.to.rbegin(), options_.to.rend(),
                                     [&](const Attachment& one) { return one.name == receiver; });
      if (link == options_.to.rend() || !has_endpoint(*link))
        throw UsageError("say where " + receiver + " is: --to " + (to_.names.size() > 1 ? receiver + "=" : "") +
                         "ENDPOINT");
      to.push_back(*link);
    }
    options_.to = std::move(to);
  }

  void check_input() {
    std::vector<Attachment>& sources = options_.sources;
    sources.erase(std::remove_if(sources.begin(), sources.end(),
                                 [](const Attachment& one) { return one.endpoint.text == kNowhere; }),
                  sources.end());
    if (options_.script.has_value() != options_.report.has_value())
      throw UsageError("--script and --report go together");
    if ((options_.retired || !options_.previous.empty()) && options_.ledger.folder.empty())
      throw UsageError("--retired and --previous need --state");
    if (options_.script || options_.retired) return;
    const bool local = has_local_input(fragment_) && (!read_.names.empty() || from_.names.empty());
    if (std::any_of(sources.begin(), sources.end(), std::mem_fn(&Attachment::is_table)))
      throw UsageError("only a table with @Load is read from a database or a history");
    const bool has_files = !options_.input.files.empty();
    if (has_files && !sources.empty()) throw UsageError("a node either replays --input or takes live rows with --read");
    if (local && !has_files && sources.empty())
      throw UsageError("say where events come from: --input [STREAM=]FILE, or --read [STREAM=]ENDPOINT");
    if (!local && has_files) throw UsageError("this node reads only its links, so it takes no --input");
    if (has_files && !from_.names.empty() && !options_.input.start)
      throw UsageError("this node merges several inputs: give it, and the nodes before it, the same --start");
  }

  const core::Descriptor& fragment_;
  NodeOptions options_;
  Attachments from_;
  Attachments to_;
  Attachments read_;
  Attachments load_;
  Attachments write_;
  /// The defaults in which the node's second program differs.
  Words of_second_;
  /// What `--with` is about.
  std::vector<Attachment*> last_;
};

}  // namespace

NodeOptions parse_node_options(const core::Descriptor& fragment, const Words& defaults, const Words& arguments) {
  return OptionParser(fragment).parse(defaults, arguments);
}

std::string node_usage(const core::Descriptor& fragment, const std::string& program) {
  std::string usage = "Usage: " + program;
  if (has_local_input(fragment)) usage += " (--input [STREAM=]FILE | --read [STREAM=]ENDPOINT)...";
  for (const std::string& sender : senders_of(fragment)) usage += " --from " + sender + "=ENDPOINT";
  for (const std::string& receiver : receivers_of(fragment)) usage += " --to " + receiver + "=ENDPOINT";
  return usage + R"( [OPTIONS]

What the system file says need not be given again.

  --write [OUTPUT=]ENDPOINT  where results go; by default to standard output
  --load TABLE=ENDPOINT      another file for a table with @Load
  --with KEY=VALUE           a setting of the endpoint before it, as in the system file: spool=1GiB
  --state FOLDER             keep checkpoints and spools there, so that a crash loses nothing
  --checkpoint DURATION      the longest between checkpoints; by default 10 s
  --keys FOLDER              ca.pem, and this node's certificate and key, for TLS
  --device KEY               which device of its fleet this is
  --metrics listen:PORT      serve /metrics for Prometheus
  --control listen:PORT      take operators' requests, with TLS; the state folder has a socket for them too
  --start TIME               for a replay: when the clock starts. No device then counts as silent
  --time COLUMN[:UNIT]       the time column of input
  --lateness DURATION        how far a row may go back in time
  --drain                    close open windows at the end of input
  --format jsonl|csv         how results are printed
  --output NAME              print only this output
  --files FOLDER             where the paths in 'file' fields begin; no other file is read
  --save-files FOLDER        save the files in printed results there, and print their paths
  --retired, --previous FOLDER, --link-ids
                             the two sides of an upgrade that changes a link, and how to tell that it does
)" + kReplicaHelp +
         "\n" + kEndpointHelp;
}

}  // namespace eplc::host
