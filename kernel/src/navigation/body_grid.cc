#include "navigation/body_grid.h"

#include <algorithm>

#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "space/outline.h"

namespace agmen {
namespace {

constexpr uint8_t kFar = 255;

bool OnCorners(const Terrain& terrain, int span) { return span % 2 == 0 && !terrain.has_outline(); }

GridFrame FrameFor(const Terrain& terrain, int span) {
  GridFrame frame = terrain.frame();
  if (OnCorners(terrain, span)) frame.origin -= Vec2{0.5, 0.5} * frame.cell_size;
  return frame;
}

/// In half cells, rounded down, where the body does not fit; otherwise kFar. Empty for a span of 1.
std::vector<uint8_t> Clearance(const Terrain& terrain, int span) {
  if (span == 1) return {};
  const GridFrame frame = FrameFor(terrain, span);
  const std::vector<Segment> walls = terrain.WallSegments();
  std::vector<uint8_t> clearance(frame.cell_count(), kFar);
  ParallelFor(frame.height, std::max(128, frame.height / 32), [&](size_t begin, size_t end) {
    PollInterrupt();
    GridFrame band = frame;
    band.origin.y += static_cast<double>(begin) * frame.cell_size;
    band.height = static_cast<int32_t>(end - begin);
    uint8_t* const cells = &clearance[begin * frame.width];
    const auto mark = [&](int32_t cell, double distance) {
      cells[cell] = std::min(cells[cell], static_cast<uint8_t>(2 * (distance + kCellTolerance)));
    };
    const double low = band.origin.y - span * frame.cell_size;
    const double high = band.origin.y + (band.height + span) * frame.cell_size;
    for (const Segment& wall : walls) {
      if (std::max(wall.from.y, wall.to.y) < low || std::min(wall.from.y, wall.to.y) > high)
        continue;
      ForEachCellNear(band, wall, span / 2.0 - 2 * kCellTolerance, mark);
      // A polygon's tip may point between two cells, and be nearer to the step than to either.
      if (terrain.has_outline())
        ForEachCellNear(band, {wall.to, wall.to}, std::sqrt(span * span + 1) / 2, mark);
    }
  });
  return clearance;
}

GridGraph Eroded(const Terrain& terrain, const GridFrame& frame,
                 const std::vector<uint8_t>& clearance) {
  if (clearance.empty()) return GridGraph(terrain);
  std::vector<float> cost(terrain.cost().begin(), terrain.cost().end());
  for (size_t cell = 0; cell < cost.size(); ++cell) {
    cost[cell] = clearance[cell] == kFar ? cost[cell] : kBlocked;
  }
  return {frame, cost};
}

}  // namespace

BodyGrid::BodyGrid(const Terrain& terrain, int span)
    : BodyGrid(terrain, span, FrameFor(terrain, span), Clearance(terrain, span)) {}

BodyGrid::BodyGrid(const Terrain& terrain, int span, const GridFrame& frame,
                   const std::vector<uint8_t>& clearance)
    : terrain_(terrain), span_(span), router_(Eroded(terrain, frame, clearance)) {
  if (!clearance.empty()) FindEscapes(clearance);
}

/// Spreads outwards from the open cells as far as a body's width, ending on the walls.
void BodyGrid::FindEscapes(const std::vector<uint8_t>& clearance) {
  const GridGraph& grid = graph();
  const GridFrame& frame = grid.frame();
  escapes_.assign(clearance.size(), kNoEscape);
  std::vector<int32_t> ring;
  std::vector<int32_t> next_ring;
  for (int32_t cell = 0; cell < std::ssize(clearance); ++cell) {
    if (grid.moves()[cell] != 0xff && grid.open(cell)) ring.push_back(cell);
  }
  std::vector<int32_t> reached;
  const auto spread = [&](int32_t cell, int step, const auto& accept) {
    const int32_t x = cell % frame.width + kStepX[step];
    const int32_t y = cell / frame.width + kStepY[step];
    if (x < 0 || x >= frame.width || y < 0 || y >= frame.height) return;
    const int32_t next = cell + grid.offset(step);
    if (escapes_[next] == kNoEscape && clearance[next] != kFar) accept(next, step ^ 2);
  };
  for (int depth = 0; depth <= span_; ++depth) {
    PollInterrupt();
    for (const int32_t cell : ring) {
      for (int step = 0; step < 4; ++step) {
        spread(cell, step, [&](int32_t next, int back) {
          const bool on_wall = clearance[next] == 0;
          escapes_[next] = on_wall ? back | kOnWall : back;
          if (!on_wall) next_ring.push_back(next);
        });
      }
    }
    reached.insert(reached.end(), ring.begin(), ring.end());
    ring = std::exchange(next_ring, {});
  }
  // What is left of the walls are the insides of corners.
  for (const int32_t cell : reached) {
    for (int step = 4; step < 8; ++step) {
      spread(cell, step, [&](int32_t next, int back) { escapes_[next] = back | kOnWall; });
    }
  }
}

/// Of the corners of the terrain's cell under a point, the nearest that leads anywhere.
int32_t BodyGrid::NearestCorner(Vec2 point) const {
  const GridFrame& frame = graph().frame();
  const int32_t first = terrain_.OpenCellAt(point);
  if (first < 0) return -1;
  const Vec2 at = (point - frame.Center(first)) / frame.cell_size;
  const int32_t columns = first % frame.width + 1 < frame.width ? 2 : 1;
  const int32_t rows = first / frame.width + 1 < frame.height ? 2 : 1;
  int32_t nearest = -1;
  double least = kUnreachable;
  for (int32_t y = 0; y < rows; ++y) {
    for (int32_t x = 0; x < columns; ++x) {
      const int32_t cell = first + y * frame.width + x;
      const double distance = SquaredLength(Vec2{at.x - x, at.y - y});
      if (distance < least && (graph().open(cell) || escapes_[cell] < kNoEscape)) {
        least = distance;
        nearest = cell;
      }
    }
  }
  return nearest;
}

int32_t BodyGrid::Anchor(Vec2 point) const {
  int32_t cell = OnCorners(terrain_, span_) ? NearestCorner(point) : terrain_.OpenCellAt(point);
  while (cell >= 0 && !graph().open(cell)) {
    cell = Escape(cell) == kNoEscape ? -1 : cell + graph().offset(Escape(cell));
  }
  return cell;
}

}  // namespace agmen
