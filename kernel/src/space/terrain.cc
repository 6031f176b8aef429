#include "agmen/space/terrain.h"

#include <algorithm>

#include "agmen/core/error.h"
#include "space/outline.h"

namespace agmen {

void RequireCosts(std::span<const float> costs) {
  // Without branches, so that it vectorises.
  const auto valid = [](float cost) {
    return int{cost >= kMinCost} & (int{cost <= kMaxCost} | int{cost == kBlocked});
  };
  int all_valid = 1;
  for (const float cost : costs) all_valid &= valid(cost);
  if (all_valid != 0) return;
  Refuse("cost must be from ", kMinCost, " to ", kMaxCost, ", or inf where blocked, got ",
         *std::ranges::find_if_not(costs, valid));
}

void GridFrame::Validate() const {
  Require(width > 0 && height > 0, "a grid needs at least one cell, got shape (", height, ", ",
          width, ")");
  Require(int64_t{width} * height <= kMaxGridCells, "a grid of shape (", height, ", ", width,
          ") is over the limit of ", kMaxGridCells, " cells");
  RequirePositive(cell_size, "cell_size");
  RequireFinite(origin, "origin");
  Require(cell_size >= 1e-6 && cell_size <= 1e6, "cell_size must be from 1e-6 to 1e6, got ",
          cell_size);
  Require(Length(origin) <= 1e12 * cell_size, "origin is too far out to tell cells apart");
}

void GridFrame::Transfer(Archive& archive) {
  archive(width, height, cell_size, origin);
  if (archive.reading()) Validate();
}

Terrain::Terrain(const GridFrame& frame, std::vector<float> cost)
    : frame_(frame), cost_(std::move(cost)) {
  frame_.Validate();
  Require(cost_.size() == frame_.cell_count(), "cost must have one value per cell");
  RequireCosts(cost_);
}

Terrain Terrain::FromOutline(const GridFrame& frame, std::vector<Segment> walls) {
  frame.Validate();
  Terrain terrain(frame, std::vector<float>(frame.cell_count(), 1));
  terrain.SetOutline(std::move(walls));
  terrain.version_ = 0;
  return terrain;
}

bool Terrain::Contains(Vec2 point) const {
  const int32_t cell = frame_.CellAt(point);
  return cell >= 0 && (outline_ ? outline_->Contains(point) : cost_[cell] != kBlocked);
}

int32_t Terrain::OpenCellAt(Vec2 point) const {
  if (!Contains(point)) return -1;
  if (!outline_) return frame_.CellAt(point);
  int32_t nearest = -1;
  double least = std::numeric_limits<double>::infinity();
  for (const double y : {0, -1, 1, -2, 2}) {
    for (const double x : {0, -1, 1, -2, 2}) {
      const int32_t cell = frame_.CellAt(point + Vec2{x, y} * frame_.cell_size);
      if (cell < 0 || cost_[cell] == kBlocked) continue;
      const double distance = SquaredLength(frame_.Center(cell) - point);
      if (distance >= least || outline_->Separates(point, frame_.Center(cell))) continue;
      if (x == 0 && y == 0) return cell;
      least = distance;
      nearest = cell;
    }
  }
  return nearest;
}

std::vector<Segment> Terrain::WallSegments() const {
  return outline_ ? outline_->walls() : TraceWalls(frame_, cost_);
}

void Terrain::SetCost(std::span<const int32_t> cells, std::span<const float> costs) {
  Require(cells.size() == costs.size(), "each cell needs one cost");
  RequireCosts(costs);
  for (const int32_t cell : cells) {
    Require(cell >= 0 && cell < std::ssize(cost_), "cell ", cell, " is outside the terrain");
  }
  Require(!outline_ || std::ranges::find(costs, kBlocked) == costs.end(),
          "a terrain with an outline is blocked by changing the outline");
  for (size_t i = 0; i < cells.size(); ++i) {
    if (!outline_ || cost_[cells[i]] != kBlocked) cost_[cells[i]] = costs[i];
  }
  ++version_;
}

void Terrain::AddCost(std::span<const float> extra) {
  Require(extra.size() == cost_.size(), "extra_cost must have one value per cell");
  std::vector<float> sum(cost_.size());
  for (size_t cell = 0; cell < sum.size(); ++cell) {
    Require(extra[cell] >= 0, "extra_cost must be 0 or more, got ", extra[cell]);
    Require(!outline_ || extra[cell] != kBlocked, "extra_cost must be finite among polygons");
    sum[cell] = cost_[cell] + extra[cell];
  }
  RequireCosts(sum);
  cost_ = std::move(sum);
  ++version_;
}

void Terrain::SetOutline(std::vector<Segment> walls) {
  outline_ = std::make_shared<const Outline>(frame_, std::move(walls));
  const std::vector<uint8_t> open = outline_->OpenCells();
  for (size_t cell = 0; cell < cost_.size(); ++cell) {
    if (cost_[cell] == kBlocked) cost_[cell] = 1;
    if (open[cell] == 0) cost_[cell] = kBlocked;
  }
  ++version_;
}

void Terrain::Transfer(Archive& archive) {
  bool outlined = has_outline();
  std::vector<Segment> walls = outlined ? outline_->walls() : std::vector<Segment>();
  archive(frame_, cost_, version_, outlined, walls);
  archive.Check(cost_.size() == frame_.cell_count(), "the terrain's size");
  if (!archive.reading()) return;
  RequireCosts(cost_);
  outline_ = outlined ? std::make_shared<const Outline>(frame_, std::move(walls)) : nullptr;
}

void SharedTerrain::Edit(FunctionRef<void(Terrain&)> edit) {
  const std::lock_guard lock(mutex_);
  auto edited = std::make_shared<Terrain>(*current_);
  edit(*edited);
  current_ = std::move(edited);
}

}  // namespace agmen
