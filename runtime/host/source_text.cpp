#include "runtime/host/source_text.h"

#include "runtime/host/text/text_buffer.h"

namespace eplc::host {
namespace {

class SourceText final : public SourceWriter {
 public:
  SourceText(std::shared_ptr<Source> source, std::string name) : source_(std::move(source)), name_(std::move(name)) {}

  std::size_t operator()(char* buffer, std::size_t capacity) {
    if (given_ == text_.text().size()) refill();
    const std::size_t size = text_.text().copy(buffer, capacity, given_);
    given_ += size;
    return size;
  }

  void put(std::string_view json) override { text_.put(json); }
  void put_integer(std::int64_t value) override { text_.put_integer(value); }
  void put_floating(double value) override { text_.put_floating(value); }
  void put_string(std::string_view text) override { text_.put_json_string(text); }

 private:
  void refill() {
    text_.clear();
    given_ = 0;
    try {
      source_->write_some(*this);
    } catch (const std::exception& error) {
      throw Error("the source " + name_ + " threw an exception: " + error.what());
    } catch (...) {
      throw Error("the source " + name_ + " threw an exception");
    }
  }

  std::shared_ptr<Source> source_;
  std::string name_;
  TextBuffer text_;
  std::size_t given_ = 0;
};

}  // namespace

TextFile text_of(std::shared_ptr<Source> source, const std::string& name) {
  return {name, SourceText(std::move(source), name)};
}

}  // namespace eplc::host
