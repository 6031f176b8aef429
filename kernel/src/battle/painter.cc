#include "battle/painter.h"

#include "agmen/navigation/spread.h"
#include "battle/chart.h"

namespace agmen::battle {

InfluencePainter& InfluencePainter::Fresh() {
  thread_local InfluencePainter painter;
  painter.positions_.clear();
  painter.types_.clear();
  painter.strengths_.clear();
  return painter;
}

void InfluencePainter::Paint(const Model& model, int viewer, Layer layer, const GridFrame& frame,
                             std::span<float> out) {
  if (model.battlefield->scenario().terrain_influence) {
    return PaintByPathCost(model, viewer, layer, frame, out);
  }
  mapper_.Compute({positions_, strengths_}, frame,
                  {.radius = model.rules.influence_radius,
                   .falloff = Falloff::kInverse,
                   .combine = layer == Layer::kPresence ? Combine::kSum : Combine::kMax},
                  out);
}

std::span<const float> InfluencePainter::Paint(const Model& model, int viewer, Layer layer,
                                               const GridFrame& frame) {
  grid_.resize(frame.cell_count());
  Paint(model, viewer, layer, frame, grid_);
  return grid_;
}

void InfluencePainter::PaintByPathCost(const Model& model, int viewer, Layer layer,
                                       const GridFrame& frame, std::span<float> out) {
  const Chart& chart = *model.sides[viewer].chart;
  map_cells_.assign(chart.outline.frame.cell_count(), 0);
  const auto weight = [&](double cost) {
    return static_cast<float>(1 / (1 + cost * model.cell_size));
  };
  const SpreadOptions options{model.rules.influence_radius / model.cell_size, weight,
                              layer != Layer::kPresence};
  // Each type has its own costs.
  for (size_t i = 0; i < positions_.size(); ++i) {
    const int32_t source = chart.CellAt(positions_[i] / model.cell_size);
    SpreadInfluence(chart.ways->graphs[types_[i]], {&source, 1}, {&strengths_[i], 1}, options,
                    map_cells_);
  }
  for (int32_t cell = 0; cell < std::ssize(out); ++cell) {
    const int32_t under = chart.outline.frame.CellAt(frame.Center(cell) / model.cell_size);
    out[cell] = under < 0 ? 0 : map_cells_[under];
  }
}

}  // namespace agmen::battle
