#include "runtime/host/replica/options.h"

#include <algorithm>

#include "runtime/host/error.h"
#include "runtime/host/options.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

std::vector<Endpoint> parse_places(const std::string& text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos || comma != text.rfind(','))
    throw UsageError(quote(text) + " is not two places with a comma between them");
  if (text.substr(0, comma) == text.substr(comma + 1)) throw UsageError("a node and its replica need different places");
  return {parse_meeting_place(text.substr(0, comma)), parse_meeting_place(text.substr(comma + 1))};
}

void add_ward(std::vector<Ward>& wards, const std::string& text) {
  const std::size_t equals = text.find('=');
  Ward ward{text.substr(0, equals)};
  if (equals != std::string::npos) ward.places = parse_places(text.substr(equals + 1));
  const auto given = std::find_if(wards.begin(), wards.end(), [&](const Ward& one) { return one.node == ward.node; });
  (given != wards.end() ? *given : wards.emplace_back()) = std::move(ward);
}

}  // namespace

Endpoint parse_meeting_place(const std::string& text) try {
  if (text.find('/') == std::string::npos) return parse_endpoint(starts_with(text, "tcp:") ? text : "tcp:" + text);
  return {Endpoint::Kind::local, replica_folder(text) + "/pair.sock", 0, "", Endpoint::Security::automatic, text};
} catch (const UsageError&) {
  throw UsageError(quote(text) + " is not HOST:PORT, or a state folder with a '/' in it");
}

bool ReplicaOptions::set(const std::string& name, const std::string& value) {
  if (name == "--pair") {
    places = parse_places(value);
  } else if (name == "--witness") {
    witness = value;
  } else if (name == "--patience") {
    patience_ms = parse_duration(value);
    if (patience_ms < 20 || patience_ms > 3'600'000) throw UsageError("the patience is from 20 ms to an hour");
  } else if (name == "--witness-of") {
    add_ward(wards, value);
  } else if (name == "--pair-security") {
    security = parse_security(value);
  } else {
    return false;
  }
  return true;
}

}  // namespace eplc::host
