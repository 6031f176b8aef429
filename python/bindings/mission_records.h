#pragma once

#include "agmen/mission/mission.h"
#include "binding.h"

namespace agmen::python {

/// Bytes that are not UTF-8 become lone surrogates, so nothing is lost.
py::object ToStr(std::string_view text);

/// The member of Mission that has this name, as plain Python objects.
py::object MissionPart(const mission::Mission& mission, std::string_view name);

}  // namespace agmen::python
