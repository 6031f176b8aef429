#include "crowd/lanes.h"

#include <algorithm>
#include <cmath>

#include "agmen/core/random.h"

namespace agmen::crowd {
namespace {

constexpr double kWidestStreet = 10;
constexpr double kStreetPerTraffic = 0.7;

}  // namespace

Lane::Lane(int64_t id, double body_radius, size_t agents, double walkable_area)
    : share(ToUnit(RandomBits(id))),
      widest(std::min(kWidestStreet,
                      kStreetPerTraffic * static_cast<double>(agents) / std::sqrt(walkable_area))),
      radius(body_radius) {}

uint32_t KeepToLane(const Walls& walls, const Lane& lane, Vec2 from, std::span<Vec2> route) {
  constexpr uint32_t kWorkPerLine = 15;
  constexpr int kTries = 3;
  constexpr double kHalfWithoutVerge = 0.45;
  uint32_t work = 0;
  Vec2 previous = from;  // As planned, and `shifted` as it will be walked.
  Vec2 shifted = from;
  for (size_t i = 0; i + 1 < route.size(); ++i) {
    const Vec2 corner = route[i];
    const Vec2 next = route[i + 1];
    const Vec2 in = Normalized(corner - previous);
    const Vec2 out = Normalized(next - corner);
    const Vec2 outwards = Normalized(in - out);
    // Near either end of a route, a wide swing would be a long way round.
    const double widest =
        std::min({lane.widest, Distance(from, corner), Distance(corner, route.back())});
    const auto wall = walls.Raycast(corner, corner + outwards * widest);
    const double room = wall ? Distance(corner, wall->point) - lane.radius : widest;
    const bool takes_outer_half = Cross(in, out) > 0;
    double shift = room * kHalfWithoutVerge * (lane.share + (takes_outer_half ? 1 : 0));
    work += kWorkPerLine;
    for (int tries = 0; tries < kTries && shift > lane.radius; ++tries) {
      const Vec2 point = corner + outwards * shift;
      work += 2 * kWorkPerLine;
      if (walls.IsLineClear(shifted, point, lane.radius / 2) &&
          walls.IsLineClear(point, next, lane.radius / 2)) {
        route[i] = point;
        break;
      }
      shift /= 2;
    }
    previous = corner;
    shifted = route[i];
  }
  return work;
}

}  // namespace agmen::crowd
