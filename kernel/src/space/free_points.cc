#include "agmen/space/free_points.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "agmen/core/random.h"
#include "agmen/space/walls.h"

namespace agmen {
namespace {

constexpr size_t kDartsPerPoint = 24;
constexpr size_t kDartBatch = 16384;
constexpr size_t kDartChunk = 1024;

struct Ground {
  const Terrain& terrain;
  Walls walls;
  std::vector<int32_t> cells;
  double radius;

  bool Fits(Vec2 point) const { return terrain.Contains(point) && walls.IsClear(point, radius); }
};

/// Discs hashed into squares two diameters wide, so that an overlap is in one of four squares.
class Discs {
 public:
  Discs(size_t count, double radius, const GridFrame& frame)
      : origin_(frame.origin),
        diameter_(2 * radius),
        side_(std::max(2 * diameter_, frame.cell_size * 1e-6)),
        heads_(std::bit_ceil(4 * count), -1) {
    centers.reserve(count);
    next_.reserve(count);
  }

  void Prefetch(Vec2 center) const {
    for (const size_t slot : SlotsAround(center)) __builtin_prefetch(&heads_[slot]);
  }

  void AddIfApart(Vec2 center) {
    for (const size_t slot : SlotsAround(center)) {
      for (int32_t other = heads_[slot]; other >= 0; other = next_[other]) {
        if (SquaredLength(centers[other] - center) < diameter_ * diameter_) return;
      }
    }
    int32_t& head = heads_[Slot(center, 0, 0)];
    next_.push_back(head);
    head = static_cast<int32_t>(centers.size());
    centers.push_back(center);
  }

  std::vector<Vec2> centers;

 private:
  size_t Slot(Vec2 point, double dx, double dy) const {
    const Vec2 at = (point - origin_) / side_;
    return (MixBits(static_cast<int64_t>(at.y + 1 + dy)) + static_cast<int64_t>(at.x + 1 + dx)) &
           (heads_.size() - 1);
  }
  std::array<size_t, 4> SlotsAround(Vec2 point) const {
    return {Slot(point, -0.5, -0.5), Slot(point, 0.5, -0.5), Slot(point, -0.5, 0.5),
            Slot(point, 0.5, 0.5)};
  }

  Vec2 origin_;
  double diameter_;
  double side_;
  std::vector<int32_t> heads_;
  std::vector<int32_t> next_;
};

std::vector<Vec2> ThrowDarts(const Ground& ground, size_t count, uint64_t seed) {
  const GridFrame& frame = ground.terrain.frame();
  Discs discs(count, ground.radius, frame);
  std::vector<Vec2> darts(std::min(kDartBatch, 2 * count));
  std::vector<uint8_t> fits(darts.size());
  const size_t budget = kDartsPerPoint * count + kDartBatch;
  for (size_t thrown = 0; thrown < budget && discs.centers.size() < count; thrown += darts.size()) {
    PollInterrupt();
    ParallelFor(darts.size(), kDartChunk, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        RandomStream random{RandomBits(seed, thrown + i)};
        const int32_t cell = ground.cells[random.Index(ground.cells.size())];
        darts[i] =
            frame.Center(cell) + Vec2{random.Unit() - 0.5, random.Unit() - 0.5} * frame.cell_size;
      }
      for (size_t i = begin; i < end; ++i) fits[i] = ground.Fits(darts[i]);
    });
    for (size_t i = 0; i < darts.size() && discs.centers.size() < count; ++i) {
      discs.Prefetch(darts[std::min(i + 8, darts.size() - 1)]);
      if (fits[i] != 0) discs.AddIfApart(darts[i]);
    }
  }
  return std::move(discs.centers);
}

std::vector<Vec2> PackHexagonally(const Ground& ground) {
  const GridFrame& frame = ground.terrain.frame();
  const double pitch = 2 * ground.radius * (1 + 1e-6);
  const double row_pitch = pitch * std::numbers::sqrt3 / 2;
  const Vec2 first = frame.origin + Vec2{pitch, pitch} / 2;
  // The whole numbers k for which `low` <= k * step < `low` + cell_size.
  const auto multiples = [&](double low, double step) {
    return std::pair(static_cast<int64_t>(std::ceil(low / step)),
                     static_cast<int64_t>(std::ceil((low + frame.cell_size) / step)));
  };
  std::vector<Vec2> points;
  for (const int32_t cell : ground.cells) {
    const Vec2 low = frame.Center(cell) - Vec2{0.5, 0.5} * frame.cell_size - first;
    const auto [first_row, end_row] = multiples(low.y, row_pitch);
    for (int64_t row = first_row; row < end_row; ++row) {
      const double shift = row % 2 == 0 ? 0 : pitch / 2;
      const auto [begin, end] = multiples(low.x - shift, pitch);
      for (int64_t column = begin; column < end; ++column) {
        const Vec2 point = first + Vec2{shift + static_cast<double>(column) * pitch,
                                        static_cast<double>(row) * row_pitch};
        if (frame.CellAt(point) == cell && ground.Fits(point)) points.push_back(point);
      }
    }
  }
  return points;
}

}  // namespace

std::vector<Vec2> FreePoints(const Terrain& terrain, int64_t count, double radius, uint64_t seed,
                             std::span<const uint8_t> allowed) {
  Require(count >= 0 && count <= kMaxFreePoints, "count must be from 0 to ", kMaxFreePoints,
          ", got ", count);
  RequireNonNegative(radius, "radius");
  const std::span<const float> cost = terrain.cost();
  Require(allowed.empty() || allowed.size() == cost.size(), "the area needs one value per cell");
  if (count == 0) return {};

  const double cell_size = terrain.frame().cell_size;
  Ground ground{terrain, Walls(terrain, std::clamp(radius, cell_size, 8 * cell_size)), {}, radius};
  for (int32_t cell = 0; cell < std::ssize(cost); ++cell) {
    if (cost[cell] != kBlocked && (allowed.empty() || allowed[cell] != 0)) {
      ground.cells.push_back(cell);
    }
  }
  Require(!ground.cells.empty(), "there is no walkable ground to put points on");

  // Random placement jams when discs cover 55% of the ground.
  const double area = static_cast<double>(ground.cells.size()) * cell_size * cell_size;
  const double cover = static_cast<double>(count) * std::numbers::pi * radius * radius / area;
  std::vector<Vec2> points;
  if (cover < 0.55 || count < 100) points = ThrowDarts(ground, count, seed);
  if (std::ssize(points) == count) return points;

  if (cover > 1e-3) points = PackHexagonally(ground);
  Require(std::ssize(points) >= count, "there is room for only about ", points.size(),
          " points of radius ", radius, ", not ", count);
  RandomStream random{seed};
  for (int64_t i = 0; i < count; ++i) {
    std::swap(points[i], points[i + random.Index(points.size() - i)]);
  }
  points.resize(count);
  return points;
}

}  // namespace agmen
