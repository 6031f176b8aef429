#include "crowd/ground.h"

#include <algorithm>

#include "agmen/space/rings.h"

namespace agmen::crowd {
namespace {

// Agents look out for walls this many default radii away.
constexpr double kWallSightInRadii = 4;

bool HasEvenCost(const Terrain& terrain) {
  const float least = std::ranges::min(terrain.cost());
  return std::ranges::all_of(terrain.cost(),
                             [&](float cost) { return cost == least || cost == kBlocked; });
}

double WalkableArea(const Terrain& terrain) {
  const auto cells = std::ssize(terrain.cost()) - std::ranges::count(terrain.cost(), kBlocked);
  return static_cast<double>(cells) * terrain.frame().cell_size * terrain.frame().cell_size;
}

}  // namespace

Ground::Ground(std::shared_ptr<const Terrain> version, double body_radius)
    : terrain(std::move(version)),
      walls(*terrain, kWallSightInRadii * body_radius),
      navigator(terrain),
      any_walkable(std::ranges::min(terrain->cost()) != kBlocked),
      even_cost(HasEvenCost(*terrain)),
      walkable_area(WalkableArea(*terrain)) {
  navigator.Prepare(body_radius);
}

std::optional<Vec2> Ground::NearestWalkable(Vec2 point) const {
  if (!any_walkable) return std::nullopt;
  const GridFrame& frame = terrain->frame();
  const Vec2 cell = (point - frame.origin) / frame.cell_size;
  const auto x = static_cast<int32_t>(std::clamp(cell.x, 0.0, frame.width - 1.0));
  const auto y = static_cast<int32_t>(std::clamp(cell.y, 0.0, frame.height - 1.0));
  std::optional<Vec2> nearest;
  const auto consider = [&](int32_t column, int32_t row) {
    if (column < 0 || column >= frame.width || row < 0 || row >= frame.height) return;
    const Vec2 center = frame.Center(row * frame.width + column);
    if (terrain->Contains(center) &&
        (!nearest || Distance(center, point) < Distance(*nearest, point))) {
      nearest = center;
    }
  };
  std::call_once(rings_found_, [&] {
    rings_to_open_ = RingsToNearest(
        frame, [&](int32_t each) { return terrain->cost()[each] != kBlocked; }, false);
  });
  for (int32_t ring = rings_to_open_[y * frame.width + x];
       ring < std::max(frame.width, frame.height) && !nearest; ++ring) {
    for (int32_t along = -ring; along <= ring; ++along) {
      consider(x + along, y - ring);
      consider(x + along, y + ring);
      consider(x - ring, y + along);
      consider(x + ring, y + along);
    }
  }
  return nearest;
}

}  // namespace agmen::crowd
