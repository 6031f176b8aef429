// Vector code reads a cell's neighbours as a window of three rows of four, from one up and one
// left.
#pragma once

#include <array>
#include <cstdint>

#include "agmen/navigation/grid_graph.h"

namespace agmen {

inline constexpr size_t kWindowWidth = 4;
inline constexpr size_t kWindowSize = 3 * kWindowWidth;

/// Where each step leads in the window.
inline constexpr auto kWindowPlaces = [] {
  std::array<uint8_t, 8> places{};
  for (int step = 0; step < 8; ++step)
    places[step] = (kStepY[step] + 1) * kWindowWidth + (kStepX[step] + 1);
  return places;
}();

/// From a bit for each place to a bit for each step.
inline constexpr auto kStepsOfPlaces = [] {
  std::array<uint8_t, size_t{1} << kWindowSize> steps{};
  for (int step = 0; step < 8; ++step) {
    const size_t bit = size_t{1} << kWindowPlaces[step];
    for (size_t places = bit; places < steps.size(); places = (places + 1) | bit)
      steps[places] |= 1 << step;
  }
  return steps;
}();

/// How many cells, from the second of the second row on, have their whole windows in the grid.
inline size_t InnerCells(const GridGraph& graph) {
  const size_t rim = 2 * static_cast<size_t>(graph.frame().width) + 3;
  return graph.cost().size() > rim ? graph.cost().size() - rim : 0;
}

}  // namespace agmen
