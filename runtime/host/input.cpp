#include "runtime/host/input.h"

#include "runtime/host/intake.h"

namespace eplc::host {

std::unique_ptr<BatchSource> open_text(Inputs inputs, const std::string& stream, TextFile text,
                                       const InputOptions& options) {
  auto intake = std::make_unique<Intake>(inputs, options);
  intake->add(stream, std::move(text));
  return intake;
}

std::unique_ptr<BatchSource> open_inputs(Inputs inputs, const InputOptions& options) {
  auto intake = std::make_unique<Intake>(inputs, options);
  intake->add_files();
  return intake;
}

}  // namespace eplc::host
