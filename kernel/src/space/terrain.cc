#include "agmen/space/terrain.h"

#include "agmen/core/error.h"

namespace agmen {
namespace {

void RequireCosts(std::span<const float> costs) {
  for (const float cost : costs) {
    Require(cost > 0, "cost must be positive, or inf where blocked, got ", cost);
  }
}

}  // namespace

void GridFrame::Validate() const {
  Require(width > 0 && height > 0, "a grid needs at least one cell, got shape (", height, ", ",
          width, ")");
  Require(int64_t{width} * height <= kMaxGridCells, "a grid of shape (", height, ", ", width,
          ") is over the limit of ", kMaxGridCells, " cells");
  RequirePositive(cell_size, "cell_size");
  RequireFinite(origin, "origin");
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

bool Terrain::Contains(Vec2 point) const {
  const int32_t cell = frame_.CellAt(point);
  return cell >= 0 && cost_[cell] != kBlocked;
}

std::vector<Segment> Terrain::WallSegments() const {
  const auto open = [&](int32_t x, int32_t y) -> int {
    return x >= 0 && x < frame_.width && y >= 0 && y < frame_.height &&
           cost_[static_cast<size_t>(y) * frame_.width + x] != kBlocked;
  };
  const auto corner = [&](int32_t x, int32_t y) {
    return frame_.origin + Vec2{static_cast<double>(x), static_cast<double>(y)} * frame_.cell_size;
  };
  std::vector<Segment> segments;
  // Follows one grid line. `side` is +1 where only its left is open and -1 where only its right is.
  const auto trace = [&](int32_t length, const auto& side, const auto& point) {
    for (int32_t begin = 0, end = 0; begin < length; begin = end) {
      const int facing = side(begin);
      while (end < length && side(end) == facing) ++end;
      if (facing > 0) segments.push_back({point(begin), point(end)});
      if (facing < 0) segments.push_back({point(end), point(begin)});
    }
  };
  for (int32_t y = 0; y <= frame_.height; ++y) {
    trace(
        frame_.width, [&](int32_t x) { return open(x, y) - open(x, y - 1); },
        [&](int32_t x) { return corner(x, y); });
  }
  for (int32_t x = 0; x <= frame_.width; ++x) {
    trace(
        frame_.height, [&](int32_t y) { return open(x - 1, y) - open(x, y); },
        [&](int32_t y) { return corner(x, y); });
  }
  return segments;
}

void Terrain::SetCost(std::span<const int32_t> cells, std::span<const float> costs) {
  Require(cells.size() == costs.size(), "each cell needs one cost");
  RequireCosts(costs);
  for (const int32_t cell : cells) {
    Require(cell >= 0 && cell < std::ssize(cost_), "cell ", cell, " is outside the terrain");
  }
  for (size_t i = 0; i < cells.size(); ++i) cost_[cells[i]] = costs[i];
  ++version_;
}

void Terrain::Transfer(Archive& archive) {
  archive(frame_, cost_, version_);
  archive.Check(cost_.size() == frame_.cell_count(), "the terrain's size");
  if (archive.reading()) RequireCosts(cost_);
}

void SharedTerrain::Edit(FunctionRef<void(Terrain&)> edit) {
  const std::lock_guard lock(mutex_);
  auto edited = std::make_shared<Terrain>(*current_);
  edit(*edited);
  current_ = std::move(edited);
}

}  // namespace agmen
