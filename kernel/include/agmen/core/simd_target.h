#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace agmen {

/// Instruction sets that are both compiled in and supported by this CPU, best first.
std::vector<std::string> SimdTargets();

/// The one in use.
std::string SimdTarget();

/// Selects a target for the whole process; an empty name restores the best. It is meant for tests
/// and benchmarks: call it while no kernel runs.
void SetSimdTarget(std::string_view name);

}  // namespace agmen
