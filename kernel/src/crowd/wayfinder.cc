// Sending agents on their way, and following routes.
#include "crowd/wayfinder.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "agmen/core/random.h"
#include "crowd/lanes.h"

namespace agmen::crowd {
namespace {

constexpr size_t kMaxFieldCells = size_t{1} << 26;  // Over all fields.
// A field costs about as much to compute as one route for each this many cells.
constexpr size_t kCellsPerRoute = 1024;
constexpr size_t kSmallestFieldGroup = 16;
constexpr float kSettledCoverage = 0.4F;  // The share of the ground that a settled group covers.

}  // namespace

// Those in one batch with the same goal.
struct Wayfinder::Group {
  int32_t location;
  Vec2 goal;
  uint32_t size = 0;
  float largest_radius = 0;
  float summed_squared_radii = 0;
  std::optional<uint16_t> field{};
};

std::optional<uint16_t> Wayfinder::FindField(int32_t location, Vec2 goal, float radius) const {
  const auto serves = [&](const SharedField& field) {
    return field.goal == goal && field.location == location &&
           ground(location)->navigator.BodyClass(field.radius) >=
               ground(location)->navigator.BodyClass(radius);
  };
  const auto found = std::ranges::find_if(fields_, serves);
  if (found == fields_.end()) return std::nullopt;
  return static_cast<uint16_t>(found - fields_.begin());
}

// Gives the largest groups a field each, in the place of unused ones once the budget is spent.
void Wayfinder::ProvideFields(std::vector<Group>& groups) {
  const auto cells = [&](int32_t location) {
    return ground(location)->terrain->frame().cell_count();
  };
  std::vector<Group*> wanting;
  for (Group& group : groups) {
    if (group.location < 0 || ground(group.location) == nullptr) continue;
    group.field = FindField(group.location, group.goal, group.largest_radius);
    const size_t worthwhile = std::max(kSmallestFieldGroup, cells(group.location) / kCellsPerRoute);
    if (!group.field && group.size >= worthwhile) wanting.push_back(&group);
  }
  if (wanting.empty()) return;
  std::ranges::stable_sort(wanting, std::greater{}, &Group::size);

  std::array<bool, kMaxFields> used{};
  for (const Body& body : agents_.bodies) used[body.field] |= body.motion == Motion::kByField;
  for (const Group& group : groups) used[group.field.value_or(0)] |= group.field.has_value();
  size_t held = 0;
  for (const SharedField& field : fields_) held += cells(field.location);
  for (Group* group : wanting) {
    size_t slot = fields_.size();
    size_t freed = 0;
    if (slot == kMaxFields || held + cells(group->location) > kMaxFieldCells) {
      slot = std::ranges::find(used, false) - used.begin();
      if (slot >= fields_.size()) return;
      freed = cells(fields_[slot].location);
    }
    if (held - freed + cells(group->location) > kMaxFieldCells) continue;
    held += cells(group->location) - freed;
    fields_.resize(std::max(fields_.size(), slot + 1));
    fields_[slot] = {group->location, group->goal, group->largest_radius, nullptr};
    used[slot] = true;
    group->field = static_cast<uint16_t>(slot);
  }
}

void Wayfinder::ComputeFields() {
  if (std::ranges::all_of(fields_, [](const SharedField& field) { return !!field.directions; }))
    return;
  const ScopedInterruptCheck all_or_none(nullptr);
  ParallelTasks(fields_.size(), [&](size_t slot) {
    SharedField& field = fields_[slot];
    if (field.directions) return;
    const Navigator& navigator = ground(field.location)->navigator;
    field.directions =
        std::make_shared<const GoalField>(navigator.FieldTo(field.goal, field.radius));
  });
}

void Wayfinder::Aim(uint32_t place, Vec2 goal, float arrival_radius) {
  Body& body = agents_.bodies[place];
  body.arrival_radius = arrival_radius;
  body.flags &= Body::kWaiting;
  journeys_[body.rank].goal = goal;
  journeys_[body.rank].group_radius = 0;
}

// Sets off without a route of its own, if a field, the open plane or a clear line allows it.
bool Wayfinder::Join(uint32_t place, std::optional<uint16_t> field) {
  constexpr double kLongestLookInReaches = 64;
  Body& body = agents_.bodies[place];
  const Vec2 position = agents_.positions[place];
  const Vec2 goal = journeys_[body.rank].goal;
  const int32_t layer = agents_.layers[place];
  const Ground* on = layer >= 0 ? ground(layer) : nullptr;
  if (on != nullptr && field && on->navigator.Reachable(position, goal, fields_[*field].radius)) {
    body.motion = Motion::kByField;
    body.field = *field;
  } else if (on == nullptr ||
             (on->even_cost &&
              Distance(position, goal) < kLongestLookInReaches * on->walls.reach() &&
              on->walls.IsLineClear(position, goal, agents_.presences[place].radius * 0.69))) {
    body.motion = Motion::kToGoal;
  } else {
    return false;
  }
  body.target = goal;
  body.Clear(Body::kWaiting);
  return true;
}

void Wayfinder::HeadForCorner(Body& body, const Ground& ground, uint32_t corner) {
  Journey& journey = journeys_[body.rank];
  journey.next_corner = corner;
  if (corner < journey.corners.size()) {
    body.motion = Motion::kToCorner;
    body.target = ground.terrain->frame().origin + ToDouble(journey.corners[corner]);
  } else {
    // While it waits, these corners may have led to an earlier goal.
    body.motion = body.Is(Body::kWaiting) ? Motion::kStand : Motion::kToGoal;
    body.target = journey.goal;
  }
}

// Returns the work that it took.
uint32_t Wayfinder::Plan(uint32_t place) {
  thread_local std::vector<Vec2> corners;
  Body& body = agents_.bodies[place];
  Journey& journey = journeys_[body.rank];
  const Ground& on = *ground(agents_.layers[place]);
  Navigator::Plan plan = on.navigator.PlanRoute(agents_.positions[place], journey.goal,
                                                agents_.presences[place].radius, corners);
  body.Clear(Body::kWaiting | Body::kStranded);
  if (!plan.found) {
    body.Begin(Motion::kStand);
    body.Set(Body::kStranded);
    return plan.work;
  }
  if (settings_.keeps_lanes) {
    const Lane lane(roster_.IdOf(body.rank), agents_.presences[place].radius, agents_.size(),
                    walkable_area_);
    plan.work += KeepToLane(on.walls, lane, agents_.positions[place], corners);
  }
  journey.corners.resize(corners.size() - 1);
  for (size_t i = 0; i < journey.corners.size(); ++i) {
    journey.corners[i] = ToFloat(corners[i] - on.terrain->frame().origin);
  }
  HeadForCorner(body, on, 0);
  return plan.work;
}

void Wayfinder::SendAll(std::span<const uint32_t> ranks, std::span<const Vec2> goals,
                        std::span<const float> arrival_radii) {
  // An open-addressed table gathers the agents with equal goals.
  constexpr uint32_t kEmpty = ~uint32_t{0};
  std::vector<uint32_t> table(std::bit_ceil(2 * ranks.size()), kEmpty);
  std::vector<Group> groups;
  std::vector<uint32_t> group_of(ranks.size());
  for (size_t i = 0; i < ranks.size(); ++i) {
    const uint32_t place = roster_.PlaceOf(ranks[i]);
    const int32_t layer = agents_.layers[place];
    size_t slot =
        RandomBits(layer, std::bit_cast<uint64_t>(goals[i].x), std::bit_cast<uint64_t>(goals[i].y));
    for (;; ++slot) {
      uint32_t& entry = table[slot & (table.size() - 1)];
      if (entry == kEmpty) {
        entry = static_cast<uint32_t>(groups.size());
        groups.push_back({layer, goals[i]});
      }
      group_of[i] = entry;
      if (groups[entry].goal == goals[i] && groups[entry].location == layer) break;
    }
    Group& group = groups[group_of[i]];
    const float radius = agents_.presences[place].radius;
    if (layer >= 0 && ground(layer) != nullptr) ground(layer)->navigator.Prepare(radius);
    ++group.size;
    group.largest_radius = std::max(group.largest_radius, radius);
    group.summed_squared_radii += radius * radius;
  }
  ProvideFields(groups);
  ComputeFields();

  const ScopedInterruptCheck all_or_none(nullptr);
  ParallelFor(ranks.size(), 256, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const uint32_t place = roster_.PlaceOf(ranks[i]);
      const Group& group = groups[group_of[i]];
      Aim(place, goals[i],
          arrival_radii.empty() ? agents_.presences[place].radius : arrival_radii[i]);
      journeys_[ranks[i]].group_radius = std::sqrt(group.summed_squared_radii / kSettledCoverage);
      if (!Join(place, group.field)) Plan(place);
    }
  });
}

bool Wayfinder::Send(uint32_t rank, Vec2 goal, float arrival_radius, int64_t tick) {
  const uint32_t place = roster_.PlaceOf(rank);
  const int32_t layer = agents_.layers[place];
  const float radius = agents_.presences[place].radius;
  if (layer == kInactiveLayer) return false;
  const Ground* on = layer >= 0 ? ground(layer) : nullptr;
  if (on != nullptr && !on->navigator.Reachable(agents_.positions[place], goal, radius))
    return false;
  Aim(place, goal, arrival_radius);
  if (Join(place, FindField(layer, goal, radius))) return true;
  if (!agents_.bodies[place].Walking()) agents_.bodies[place].motion = Motion::kStand;
  RequestRoute(rank, tick);
  return true;
}

void Wayfinder::RequestRoute(uint32_t rank, int64_t tick) {
  Body& body = agents_.bodies[roster_.PlaceOf(rank)];
  if (!body.Is(Body::kWaiting)) requests_.push_back({roster_.IdOf(rank), tick});
  body.Set(Body::kWaiting);
}

void Wayfinder::ServeRequests(int64_t tick, std::vector<uint32_t>& stranded) {
  constexpr size_t kRound = 32;
  for (uint64_t spent = 0; spent < settings_.route_work && requests_served_ < requests_.size();) {
    std::array<uint32_t, kRound> places;
    size_t count = 0;
    while (count < kRound && requests_served_ < requests_.size()) {
      const Request request = requests_[requests_served_++];
      const auto rank = roster_.Find(request.id);
      if (!rank) continue;
      const uint32_t place = roster_.PlaceOf(*rank);
      const int32_t layer = agents_.layers[place];
      if (!agents_.bodies[place].Is(Body::kWaiting)) continue;
      agents_.bodies[place].Clear(Body::kWaiting);
      if (layer < 0 || ground(layer) == nullptr) continue;
      ++route_waits_[std::min<uint64_t>(static_cast<uint64_t>(tick) - request.tick,
                                        route_waits_.size() - 1)];
      places[count++] = place;
    }
    std::array<uint32_t, kRound> work;
    ParallelFor(count, 2, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) work[i] = Plan(places[i]);
    });
    for (size_t i = 0; i < count; ++i) {
      spent += work[i];
      const Body& body = agents_.bodies[places[i]];
      if (body.Is(Body::kStranded)) stranded.push_back(body.rank);
    }
  }
  if (requests_served_ > requests_.size() / 2) {
    requests_.erase(requests_.begin(),
                    requests_.begin() + static_cast<ptrdiff_t>(requests_served_));
    requests_served_ = 0;
  }
}

bool Wayfinder::Follow(Body& body, Vec2 position, float radius, const Ground& ground,
                       int64_t tick) {
  constexpr float kLookAheadInRadii = 12;
  constexpr float kHeldUp = 0.3F;  // Impatience at which it checks that it is still on its route.
  const double distance = Distance(position, body.target);
  const bool held_up = body.impatience > kHeldUp;
  // Looking along a line is dear, so agents take turns.
  const uint64_t turn = static_cast<uint64_t>(tick) + body.rank;
  if (body.motion == Motion::kToCorner) {
    const bool on_corner = distance < std::max(body.max_speed * settings_.dt, radius / 4.0);
    const bool looks =
        distance < kLookAheadInRadii * radius ? turn % 8 == 0 : turn % 32 == 0 && held_up;
    if (on_corner || looks) {
      Body ahead = body;
      const uint32_t corner = journeys_[body.rank].next_corner;
      HeadForCorner(ahead, ground, corner + 1);
      // Cutting a corner early could cross dear ground that the route goes round.
      const bool may_cut = ground.even_cost || distance < kLookAheadInRadii * radius / 2;
      if (on_corner ||
          (may_cut && ground.walls.IsLineClear(position, ahead.target, radius * 0.9))) {
        body = ahead;
        return true;
      }
      journeys_[body.rank].next_corner = corner;
    }
  }
  if (!held_up || turn % 32 != 0 || body.Is(Body::kWaiting)) return true;
  // Pressed against a wall that hides its target: the crowd has carried it off its route.
  const bool lost = !ground.walls.IsClear(position, radius * 1.5) &&
                    !ground.walls.IsLineClear(position, body.target, radius * 0.25);
  // Losing its way again and again must not pass for progress.
  if (lost) body.impatience += 1;
  return !lost;
}

}  // namespace agmen::crowd
