// Sending agents on their way, and following routes.
#include "crowd/wayfinder.h"

#include <algorithm>
#include <bit>

#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "crowd/lanes.h"

namespace agmen::crowd {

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

void Wayfinder::SharedField::Compute(const Ground& on) {
  PollInterrupt();
  directions = std::make_shared<const GoalField>(on.navigator.FieldTo(goal, radius));
}

void Wayfinder::ComputeFields() {
  if (std::ranges::all_of(fields_, [](const SharedField& field) { return !!field.directions; }))
    return;
  ParallelTasks(fields_.size(), [&](size_t slot) {
    SharedField& field = fields_[slot];
    if (!field.directions) field.Compute(*ground(field.location));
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
  // Room to spare, so that one who walks route after route soon stops allocating.
  constexpr size_t kUsualCorners = 7;
  if (corners.size() > 1)
    journey.corners.reserve(std::bit_ceil(std::max(corners.size(), kUsualCorners + 1)) - 1);
  journey.corners.resize(corners.size() - 1);
  for (size_t i = 0; i < journey.corners.size(); ++i) {
    journey.corners[i] = ToFloat(corners[i] - on.terrain->frame().origin);
  }
  HeadForCorner(body, on, 0);
  return plan.work;
}

bool Wayfinder::Send(uint32_t rank, Vec2 goal, float arrival_radius, int64_t tick) {
  const uint32_t place = roster_.PlaceOf(rank);
  const int32_t layer = agents_.layers[place];
  const float radius = agents_.presences[place].radius;
  if (layer == kInactiveLayer) return false;
  const Ground* on = layer >= 0 ? ground(layer) : nullptr;
  if (on != nullptr && !on->navigator.Reachable(agents_.positions[place], goal, radius))
    return false;
  const std::optional<uint16_t> field = FindField(layer, goal, radius);
  if (field && !fields_[*field].directions) ComputeFields();  // That was interrupted.
  Aim(place, goal, arrival_radius);
  if (!Join(place, field)) AwaitRoute(rank, tick);
  return true;
}

void Wayfinder::AwaitRoute(uint32_t rank, int64_t tick) {
  Body& body = agents_.bodies[roster_.PlaceOf(rank)];
  if (!body.Walking()) body.motion = Motion::kStand;
  RequestRoute(rank, tick);
}

void Wayfinder::RequestRoute(uint32_t rank, int64_t tick) {
  Body& body = agents_.bodies[roster_.PlaceOf(rank)];
  if (!body.Is(Body::kWaiting)) requests_.push_back({roster_.IdOf(rank), tick});
  body.Set(Body::kWaiting);
}

void Wayfinder::ServeRequests(int64_t tick, std::vector<uint32_t>& stranded) {
  constexpr size_t kRound = 32;
  requests_.reserve(kRound);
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
  const double squared_distance = SquaredLength(body.target - position);
  const auto within = [&](double distance) { return squared_distance < distance * distance; };
  const bool held_up = body.impatience > kHeldUp;
  // Looking along a line is dear, so agents take turns.
  const uint64_t turn = static_cast<uint64_t>(tick) + body.rank;
  if (body.motion == Motion::kToCorner) {
    const bool on_corner = within(std::max(body.max_speed * settings_.dt, radius / 4.0));
    const bool looks =
        turn % 8 == 0 && (within(kLookAheadInRadii * radius) || (turn % 32 == 0 && held_up));
    if (on_corner || looks) {
      Body ahead = body;
      const uint32_t corner = journeys_[body.rank].next_corner;
      HeadForCorner(ahead, ground, corner + 1);
      // Cutting a corner early could cross dear ground that the route goes round.
      const bool may_cut = ground.even_cost || within(kLookAheadInRadii * radius / 2);
      if (on_corner ||
          (may_cut && ground.walls.IsLineClear(position, ahead.target, radius * 0.9))) {
        body = ahead;
        return true;
      }
      journeys_[body.rank].next_corner = corner;
    }
  }
  if (turn % 32 != 0 || !held_up || body.Is(Body::kWaiting)) return true;
  // Pressed against a wall that hides its target: the crowd has carried it off its route.
  const bool lost = !ground.walls.IsClear(position, radius * 1.5) &&
                    !ground.walls.IsLineClear(position, body.target, radius * 0.25);
  // Losing its way again and again must not pass for progress.
  if (lost) body.impatience += 1;
  return !lost;
}

}  // namespace agmen::crowd
