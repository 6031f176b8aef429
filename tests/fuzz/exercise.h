// What a user may go on to do with a simulation that was read from a file.
#pragma once

#include <cstdlib>
#include <iostream>
#include <string_view>
#include <vector>

#include "agmen/mission/sortie.h"

namespace agmen::fuzz {

/// Ends the process, so that libFuzzer keeps the input.
inline void Expect(bool holds, std::string_view what) {
  if (holds) return;
  std::cerr << "Expected that " << what << "\n";
  std::abort();
}

inline void Query(const mission::Sortie& sortie) {
  for (const mission::Unit& unit : sortie.units()) {
    Expect(std::isfinite(unit.position.x + unit.position.y + unit.height), "units are somewhere");
  }
  for (const mission::Event& event : sortie.events()) {
    Expect(event.unit >= 0 && event.unit < std::ssize(sortie.units()) &&
               event.other >= mission::kNone && event.other < std::ssize(sortie.units()),
           "events are about units");
  }
  const GridFrame frame{8, 8, 10'000};
  std::vector<float> grid(frame.cell_count());
  sortie.Threat(mission::Belligerent::kRed, mission::Against::kAir, true, frame, grid);
  sortie.Threat(mission::Belligerent::kBlue, mission::Against::kSurface, false, frame, grid);
}

}  // namespace agmen::fuzz
