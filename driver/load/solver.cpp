#include "driver/load/solver.h"

#include "runtime/host/load/shedding.h"

namespace eplc::driver {

placement::Shedding solve_shedding(const std::string& model, double capacity) {
  const host::LoadModel read = host::parse_load_model(model);
  auto [keeps, loss, fits] =
      host::least_loss(read, read.planned_rates(), std::vector<double>(read.resources.size(), capacity));
  return {std::move(keeps), loss, fits};
}

}  // namespace eplc::driver
