#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/host/agent/service.h"
#include "runtime/host/net/log.h"
#include "runtime/host/net/loop.h"

namespace eplc::host {
namespace {

File open_to_append(const std::string& path) {
  return {open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600), path};
}

class ChildService final : public Service {
 public:
  ChildService(const std::string& name, const std::string& folder)
      : name_(name),
        folder_(folder),
        results_(open_to_append(folder + "/results")),
        log_(open_to_append(folder + "/" + name + ".log")) {}

  void start(const Command& command) override {
    if (child_ && command == command_) return;
    stop();
    command_ = command;
    said_before_ = log_.size();
    launch();
  }

  void stop() override {
    child_.reset();
    command_.clear();
    backoff_.succeed();
    has_failed_ = false;
  }

  State state() override {
    reap();
    return has_failed_ ? State::failed : child_ ? State::running : State::ended;
  }

  std::string last_words() const override {
    constexpr std::uint64_t kMost = 2000;
    const std::uint64_t size = std::min(log_.size() - std::min(said_before_, log_.size()), kMost);
    std::string words(size, ' ');
    if (pread(log_.descriptor(), words.data(), size, static_cast<off_t>(log_.size() - size)) < 0) words.clear();
    return words + last_end_;
  }

  void tend() override {
    reap();
    if (!child_ && !command_.empty() && steady_now() >= backoff_.due()) launch();
  }

 private:
  void launch() {
    last_end_.clear();
    child_.emplace(command_, folder_, results_, log_);
  }

  void reap() {
    const std::optional<int> status = child_ ? child_->await(0) : std::nullopt;
    if (!status) return;
    child_.reset();
    if (*status == 0) return command_.clear();
    has_failed_ = true;
    backoff_.fail(steady_now());
    last_end_ = name_ + " ended with status " + std::to_string(*status);
    complaint_.make(last_end_ + "; see " + log_.name());
  }

  const std::string name_;
  const std::string folder_;
  const File results_;
  const File log_;
  /// Empty unless it should be running.
  Command command_;
  std::optional<Child> child_;
  Backoff backoff_;
  Complaint complaint_;
  std::uint64_t said_before_ = 0;
  std::string last_end_;
  bool has_failed_ = false;
};

}  // namespace

std::unique_ptr<Service> child_service(const std::string& name, const std::string& folder) {
  return std::make_unique<ChildService>(name, folder);
}

}  // namespace eplc::host
