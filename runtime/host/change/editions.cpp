#include "runtime/host/change/editions.h"

#include <unistd.h>

#include <algorithm>

#include "runtime/core/checkpoint.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

using Arguments = std::vector<std::string>;

std::string key_of(const Arguments& defaults) {
  Bytes bytes;
  Encoder out(bytes);
  put(out, defaults);
  return std::to_string(core::checkpoint_format::checksum(bytes.data(), bytes.size()));
}

bool is_among(const Arguments& words, const std::string& word) {
  return std::count(words.begin(), words.end(), word) > 0;
}

/// Each `--write` for one of those outputs, with the settings that follow it.
Arguments sinks_of(const Arguments& outputs, const Arguments& defaults) {
  Arguments sinks;
  bool is_wanted = false;
  for (const std::string& word : defaults) {
    const auto is_for = [&](const std::string& output) { return starts_with(word, "--write=" + output + "="); };
    if (!starts_with(word, "--with=")) is_wanted = std::any_of(outputs.begin(), outputs.end(), is_for);
    if (is_wanted) sinks.push_back(word);
  }
  return sinks;
}

/// An endpoint without a name is for all streams. It would turn from one stream's rows into a log of several.
Arguments with_reads_named(Arguments arguments, const std::string& stream) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool is_joined = starts_with(arguments[i], "--read=");
    const bool is_apart = arguments[i] == "--read" && i + 1 < arguments.size();
    if (!is_joined && !is_apart) continue;
    if (is_apart) ++i;
    const std::size_t value = is_joined ? arguments[i].find('=') + 1 : 0;
    const bool has_name = arguments[i].find('=', value) < arguments[i].find(':', value);
    if (!has_name) arguments[i].insert(value, stream + "=");
  }
  return arguments;
}

}  // namespace

Editions::Editions(Edition own, Alternatives alternatives, Arguments command_line)
    : built_in_(std::move(alternatives.editions)),
      built_in_changes_(std::move(alternatives.changes)),
      command_line_(std::move(command_line)),
      folder_(argument_value(command_line_, "--state")),
      running_(own) {
  built_in_.insert(built_in_.begin(), std::move(own));
  const bool is_scripted = !argument_value(command_line_, "--script").empty();
  if (folder_.empty() && !is_scripted) folder_ = argument_value(running_.defaults, "--state");
  if (folder_.empty() || access((folder_ + "/checkpoint").c_str(), F_OK) != 0) return;
  if (const std::optional<Bytes> saved = saved_state(folder_, kChangesPart)) recall(Decoder(bytes_of(*saved)).bytes());
}

/// A program that was compiled anew has its own say about addresses. One that has been changed since it was compiled
/// goes on as it was left.
void Editions::recall(ByteView saved) {
  Decoder in(saved);
  take_change_format(in);
  const Arguments defaults = take_words(in);
  const std::string program = argument_value(defaults, "--program");
  Past past{take_words(in), take_words(in), take_words(in), in.text()};
  const bool is_ancestor = is_among(past.lineage, key_of(running_.defaults));
  const auto same =
      std::find_if(built_in_.begin(), built_in_.end(), [&](const Edition& one) { return one.program() == program; });
  is_stranger_ = !is_ancestor && same == built_in_.end();
  if (is_stranger_) return;
  running_ = is_ancestor ? find(program, defaults) : *same;
  past_ = std::move(past);
}

void Editions::save(Encoder& state) const {
  Bytes bytes;
  Encoder out(bytes);
  out(kChangeFormat);
  for (const Arguments* words : {&running_.defaults, &past_.lineage, &past_.outputs, &past_.sinks}) put(out, *words);
  out(past_.sole_input);
  state(bytes);
}

void Editions::learn(const std::string& program, ByteView shared_object) {
  if (loaded_.count(program) == 0) loaded_[program] = load_edition(shared_object);
}

Edition Editions::find(const std::string& program, const Arguments& defaults) {
  const auto own =
      std::find_if(built_in_.begin(), built_in_.end(), [&](const Edition& one) { return one.program() == program; });
  if (own == built_in_.end() && loaded_.count(program) == 0) {
    const std::string path = folder_ + "/" + file_of(program);
    const std::optional<Bytes> shared_object = load_stored(path);
    if (!shared_object) throw Error(path + " is missing; start the program of the folder that the change has updated");
    learn(program, bytes_of(*shared_object));
  }
  Edition edition = own != built_in_.end() ? *own : loaded_.at(program);
  if (edition.services == nullptr) edition.services = built_in_.front().services;
  if (!defaults.empty()) edition.defaults = defaults;
  return edition;
}

Editions::Past Editions::past_of(const Edition& next) const {
  if (next.descriptor == running_.descriptor && next.defaults == running_.defaults) return past_;
  Past past = past_;
  const core::Descriptor& last = *running_.descriptor;
  if (past.lineage.empty() && last.input_count == 1) past.sole_input = last.inputs[0].name;
  if (!is_among(past.lineage, key_of(running_.defaults))) past.lineage.push_back(key_of(running_.defaults));
  for (const core::OutputInfo& output : outputs_of(last)) past.outputs.emplace_back(output.name);
  for (const core::OutputInfo& output : outputs_of(*next.descriptor))
    past.outputs.erase(std::remove(past.outputs.begin(), past.outputs.end(), output.name), past.outputs.end());
  past.sinks.insert(past.sinks.end(), running_.defaults.begin(), running_.defaults.end());
  past.sinks = sinks_of(past.outputs, past.sinks);
  return past;
}

/// Outputs that are gone may still be named, and their sinks may hold results.
NodeOptions Editions::options_for(const Edition& edition) const {
  const Past past = past_of(edition);
  core::Descriptor fragment = *edition.descriptor;
  std::vector<core::OutputInfo> outputs(outputs_of(fragment).begin(), outputs_of(fragment).end());
  Arguments defaults = edition.defaults;
  defaults.insert(defaults.end(), past.sinks.begin(), past.sinks.end());
  for (const std::string& output : past.outputs) {
    outputs.push_back({output.c_str(), nullptr, 0, 0});
    defaults.push_back("--mute=" + output);
  }
  fragment.outputs = outputs.data();
  fragment.output_count = static_cast<std::uint32_t>(outputs.size());
  return parse_node_options(fragment, defaults,
                            past.sole_input.empty() ? command_line_ : with_reads_named(command_line_, past.sole_input));
}

void Editions::go_over_to(Edition edition) {
  past_ = past_of(edition);
  running_ = std::move(edition);
}

}  // namespace eplc::host
