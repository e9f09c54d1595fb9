#include "runtime/host/replica/copy.h"

namespace eplc::host {
namespace {

std::string file_named_in(Decoder& message) {
  std::string name = message.text();
  if (name.empty() || name[0] == '.' || name.find_first_of(std::string("/\0", 2)) != std::string::npos)
    throw Error("it names a file outside the state folder");
  return name;
}

}  // namespace

bool FolderCopy::has_checkpoint() const { return folder_.open_stored("checkpoint").is_open(); }

void FolderCopy::clear() {
  for (const std::string& name : folder_.names()) {
    if (folder_.open_stored(name).is_open()) folder_.remove(name);
  }
  journal_.begin(0);
}

void FolderCopy::change(TwinSays kind, Decoder& message) {
  if (kind == TwinSays::store) {
    const std::string name = file_named_in(message);
    folder_.store(name, message.bytes());
  } else if (kind == TwinSays::remove) {
    folder_.remove(file_named_in(message));
  } else if (kind == TwinSays::journal) {
    journal_.begin(message.number<std::uint32_t>());
  } else if (kind == TwinSays::block) {
    journal_.append(message.bytes(), false);
    is_synced_ = false;
  } else {
    throw Error("it sends what this program does not know");
  }
}

void FolderCopy::sync() {
  if (!std::exchange(is_synced_, true)) journal_.sync();
}

}  // namespace eplc::host
