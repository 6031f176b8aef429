#include "agmen/core/simd_target.h"

#include <hwy/targets.h>

#include "agmen/core/error.h"

namespace agmen {
namespace {

// Read once, since Highway hides the other targets while one is selected.
const std::vector<int64_t>& UsableTargets() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

int64_t selected_target = 0;

}  // namespace

std::vector<std::string> SimdTargets() {
  std::vector<std::string> names;
  for (const int64_t target : UsableTargets()) names.emplace_back(hwy::TargetName(target));
  return names;
}

std::string SimdTarget() {
  return hwy::TargetName(selected_target != 0 ? selected_target : UsableTargets().front());
}

void SetSimdTarget(std::string_view name) {
  int64_t chosen = 0;
  std::string choices;
  for (const int64_t target : UsableTargets()) {
    if (name == hwy::TargetName(target)) chosen = target;
    choices += std::string(choices.empty() ? "" : ", ") + hwy::TargetName(target);
  }
  Require(chosen != 0 || name.empty(), "SIMD target '", name, "' is not one of ", choices);
  selected_target = chosen;
  hwy::SetSupportedTargetsForTest(chosen);
}

}  // namespace agmen
