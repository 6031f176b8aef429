#include "agmen/navigation/navigator.h"

#include <atomic>
#include <cmath>
#include <forward_list>
#include <mutex>

#include "agmen/core/error.h"
#include "navigation/body_grid.h"
#include "navigation/smoother.h"
#include "space/outline.h"

namespace agmen {
namespace {

/// How much dearer than the cheapest a route on the grid may be before it is smoothed.
constexpr double kSlack = 0.01;

/// Far enough to see the corner that a route on the grid turns round.
double WallReach(const Terrain& terrain, int span) {
  return std::max(4.0, 0.71 * span + 1.5) * terrain.frame().cell_size;
}

}  // namespace

struct Navigator::Body {
  Body(const Terrain& terrain, int span, const Body* previous)
      : grid(terrain, span), sight(terrain, WallReach(terrain, span)), older(previous) {}

  BodyGrid grid;
  Sight sight;
  const Body* older;
};

/// A list that only grows, so that readers need no lock.
struct Navigator::Bodies {
  const Body* Find(int span) const {
    const Body* body = newest.load(std::memory_order_acquire);
    while (body != nullptr && body->grid.span() != span) body = body->older;
    return body;
  }

  std::atomic<const Body*> newest = nullptr;
  std::mutex mutex;
  std::forward_list<Body> owned;
};

Navigator::Navigator(std::shared_ptr<const Terrain> terrain)
    : terrain_(std::move(terrain)), bodies_(std::make_unique<Bodies>()) {}
Navigator::~Navigator() = default;
Navigator::Navigator(Navigator&& other) noexcept = default;
Navigator& Navigator::operator=(Navigator&& other) noexcept = default;

int Navigator::BodyClass(double radius) const {
  RequireNonNegative(radius, "radius");
  const double cell_size = terrain_->frame().cell_size;
  const double span = std::ceil(2 * radius / cell_size - kCellTolerance);
  Require(span <= kMaxBodyClass, "a radius of ", radius, " is over the limit of ",
          kMaxBodyClass / 2, " cells; use cells larger than ", cell_size);
  // Polygons do not follow the cells, so even the smallest body needs a margin.
  return std::max(static_cast<int>(span), terrain_->has_outline() ? 2 : 1);
}

const Navigator::Body& Navigator::BodyOf(double radius) const {
  const int span = BodyClass(radius);
  if (const Body* body = bodies_->Find(span)) return *body;
  const std::lock_guard lock(bodies_->mutex);
  if (const Body* body = bodies_->Find(span)) return *body;
  const Body& body = bodies_->owned.emplace_front(*terrain_, span, bodies_->newest.load());
  bodies_->newest.store(&body, std::memory_order_release);
  return body;
}

void Navigator::Prepare(double radius) const { BodyOf(radius).grid.router().Prepare(); }

int32_t Navigator::Region(Vec2 point, double radius) const {
  const BodyGrid& grid = BodyOf(radius).grid;
  return grid.router().Region(grid.Anchor(point));
}

bool Navigator::Reachable(Vec2 from, Vec2 to, double radius) const {
  const int32_t region = Region(from, radius);
  return region >= 0 && region == Region(to, radius);
}

Navigator::Plan Navigator::PlanRoute(Vec2 from, Vec2 to, double radius,
                                     std::vector<Vec2>& corners) const {
  constexpr uint32_t kFixedWork = 20;
  const Body& body = BodyOf(radius);
  const Router& router = body.grid.router();
  const int32_t start = body.grid.Anchor(from);
  const int32_t goal = body.grid.Anchor(to);
  corners.clear();
  if (start < 0 || router.Region(start) != router.Region(goal)) return {false, kFixedWork};

  Smoother smoother(*terrain_, body.sight, router.graph().uniform(), radius);
  const Vec2 first = smoother.Eased(from);
  const Vec2 last = smoother.Eased(to);
  uint32_t work = kFixedWork;
  thread_local std::vector<int32_t> turns;
  thread_local std::vector<Vec2> points;
  turns.clear();
  if (!router.graph().uniform() || !smoother.IsClear(first, last)) {
    work += router.Turns(start, goal, kSlack, turns).work;
  }
  points.assign(1, first);
  for (const int32_t turn : turns) points.push_back(router.graph().frame().Center(turn));
  points.push_back(last);
  smoother.Smooth(points);

  if (last != to) points.push_back(to);
  corners.assign(points.begin() + (first == from ? 1 : 0), points.end());
  return {true, work + smoother.work()};
}

double Navigator::RouteCost(Vec2 from, Vec2 to, double radius) const {
  const BodyGrid& grid = BodyOf(radius).grid;
  thread_local std::vector<int32_t> turns;
  return grid.router().Turns(grid.Anchor(from), grid.Anchor(to), kSlack, turns).cost;
}

GoalField Navigator::FieldTo(Vec2 goal, double radius) const {
  const Body& body = BodyOf(radius);
  return {body.grid, body.sight.walls(), goal};
}

}  // namespace agmen
