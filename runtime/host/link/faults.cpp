#include "runtime/host/link/faults.h"

#include <string>

#include "runtime/host/text/number_in.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

template <class T>
void read_fault(std::string_view text, T& value, T most, const std::string& wanted) {
  const std::optional<T> number = number_in<T>(text);
  if (!number || !(*number >= 0 && *number <= most)) throw UsageError(quote(text) + " is not " + wanted);
  value = *number;
}

void set_fault(Faults& faults, std::string_view name, std::string_view value) {
  if (name == "drop") return read_fault(value, faults.drop, 0.9, "a chance from 0 to 0.9");
  if (name == "repeat") return read_fault(value, faults.repeat, 1.0, "a chance from 0 to 1");
  if (name == "reorder") return read_fault(value, faults.reorder, 1.0, "a chance from 0 to 1");
  if (name == "kill") return read_fault(value, faults.kills, 10'000U, "a number of kills from 0 to 10000");
  if (name == "seed") return read_fault(value, faults.seed, UINT64_MAX, "a seed");
  throw UsageError("there is no fault " + quote(name) + "; write drop=P,repeat=P,reorder=P,kill=N,seed=S");
}

}  // namespace

Faults parse_faults(std::string_view text) {
  Faults faults;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    const std::size_t equals = std::min(item.find('='), item.size());
    set_fault(faults, trim(item.substr(0, equals)), trim(item.substr(std::min(equals + 1, item.size()))));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
  }
  return faults;
}

}  // namespace eplc::host
