#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "runtime/host/intake.h"
#include "runtime/host/parallel/pool.h"

namespace eplc::host::pack {

/// The rows of one text, whose chunks several threads parse a round at a time.
class ParallelReader final : public BatchSource {
 public:
  /// `input` must outlive it.
  ParallelReader(const core::InputInfo& input, TextFile text, const InputOptions& options, std::size_t threads);

  Batches read_batches() override;
  std::vector<std::string> warnings() const override { return intake_.warnings(); }

 private:
  std::vector<std::shared_ptr<Chunk>> parse_round();

  Intake intake_;
  Shipment shipment_;
  std::size_t threads_;
  parallel::Pool pool_;
};

}  // namespace eplc::host::pack
