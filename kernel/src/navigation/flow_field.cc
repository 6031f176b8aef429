#include "agmen/navigation/flow_field.h"

#include <algorithm>

#include "agmen/core/error.h"
#include "agmen/core/parallel.h"

namespace agmen {

int DownhillStep(const GridGraph& graph, std::span<const double> distance, int32_t cell) {
  int best = kNoStep;
  double least = kUnreachable;
  const uint32_t moves = graph.moves()[cell];
  for (int step = 0; step < 8; ++step) {
    if (((moves >> step) & 1) == 0) continue;
    const double value = distance[cell + graph.offset(step)] + graph.StepCost(cell, step);
    best = value < least ? step : best;
    least = std::min(least, value);
  }
  return best != kNoStep && distance[cell + graph.offset(best)] < distance[cell] ? best : kNoStep;
}

int32_t Downhill(const GridGraph& graph, std::span<const double> distance, int32_t cell) {
  const int step = DownhillStep(graph, distance, cell);
  return step != kNoStep ? cell + graph.offset(step) : cell;
}

void FlowDirections(const GridGraph& graph, std::span<const double> distance,
                    std::span<Vec2f> directions) {
  Require(distance.size() == graph.cost().size() && directions.size() == distance.size(),
          "distance must have one value per cell");
  std::array<Vec2f, 9> units{};
  for (int step = 0; step < 8; ++step) {
    units[step] =
        Normalized(Vec2f{static_cast<float>(kStepX[step]), static_cast<float>(kStepY[step])});
  }
  ParallelFor(distance.size(), 16384, [&](size_t begin, size_t end) {
    for (size_t cell = begin; cell < end; ++cell) {
      directions[cell] = units[DownhillStep(graph, distance, static_cast<int32_t>(cell))];
    }
  });
}

}  // namespace agmen
