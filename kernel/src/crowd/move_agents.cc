// The movement tick for a block of agents: load, find neighbours, wish, avoid, step.
#include <memory>

#include "crowd/arrival.h"
#include "crowd/mover.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "crowd/move_agents.cc"
#include "core/simd.h"
#include "crowd/nearest-inl.h"
#include "crowd/orca-inl.h"
#include "crowd/pedestrian-inl.h"
#include "crowd/wishes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::crowd::HWY_NAMESPACE {
namespace {

// Calls visit(begin, end, location) for each run of the block's agents that share a location.
template <class Visit>
HWY_INLINE void ForEachLocation(const Tick& tick, const Block& block, const Visit& visit) {
  const std::span<const CellIndex::Strip> strips = tick.index.strips();
  size_t strip = tick.index.StripAt(block.first);
  for (size_t begin = 0; begin < block.count; ++strip) {
    const size_t end = std::min(strips[strip].end - block.first, block.count);
    visit(begin, end, strips[strip].layer);
    begin = end;
  }
}

void NoteWalls(const Walls& walls, Vec2 position, float radius, size_t i, Block& block) {
  std::array<Walls::Contact, kMaxWalls> contacts;
  const size_t count = walls.Nearest(position, contacts);
  for (; block.wall_count < count; ++block.wall_count) {
    block.wall_away[block.wall_count] = {};
    block.wall_gap[block.wall_count].fill(kFar);
  }
  for (size_t n = 0; n < count; ++n) {
    block.wall_away[n].Set(i, contacts[n].away);
    block.wall_gap[n][i] = contacts[n].distance - radius;
  }
}

void FindWay(const Tick& tick, const Ground& ground, size_t i, Block& block, Events& events) {
  Body& body = tick.after.bodies[block.first + i];
  const Vec2 position = tick.after.positions[block.first + i];
  const float radius = tick.presences[block.first + i].radius;
  if (body.motion == Motion::kByField) {
    block.flow.Set(i, tick.wayfinder.FieldDirection(body, position));
  } else if (body.Walking() &&
             !tick.wayfinder.Follow(body, position, radius, ground, tick.number)) {
    events.lost.push_back(body.rank);
  }
  if (ground.walls.MayBeNear(position)) NoteWalls(ground.walls, position, radius, i, block);
}

// Brings the agents to their new places, and lays out what the vector code needs.
HWY_NOINLINE void LoadBlock(const Tick& tick, Block& block, Events& events) {
  const uint32_t* order = &tick.index.order()[block.first];
  Body* bodies = &tick.after.bodies[block.first];
  Vec2* positions = &tick.after.positions[block.first];
  for (size_t i = 0; i < block.count; ++i) {
    bodies[i] = tick.before.bodies[order[i]];
    positions[i] = tick.before.positions[order[i]];
  }
  block.wall_count = 0;
  block.flow = {};
  ForEachLocation(tick, block, [&](size_t begin, size_t end, int32_t location) HWY_ATTR {
    std::fill_n(&tick.after.layers[block.first + begin], end - begin, location);
    if (const Ground* ground = tick.wayfinder.ground(location)) {
      for (size_t i = begin; i < end; ++i) FindWay(tick, *ground, i, block, events);
    }
  });
  for (size_t i = 0; i < block.count; ++i) {
    const Body& body = bodies[i];
    block.aim.Set(i, ToFloat(body.Walking()  ? body.target - positions[i]
                             : body.Driven() ? body.target
                                             : Vec2{}));
    block.motion[i] = static_cast<int32_t>(body.Driven() ? Motion::kVelocity : body.motion);
    block.max_speed[i] = body.max_speed;
    block.heading[i] = body.heading;
    block.impatience[i] = body.impatience;
    block.arrival_radius[i] = body.arrival_radius;
    block.rank[i] = static_cast<int32_t>(body.rank);
  }
}

// Steps are whole numbers of lattice steps, so a scene moves the same wherever it is.
HWY_INLINE Vec2 OnLattice(Vec2 step, double lattice_step) {
  const double shift = 0x1.8p52 * lattice_step;
  return (step + Vec2{shift, shift}) - Vec2{shift, shift};
}

void CheckArrival(const Tick& tick, const Block& block, size_t i, Events& events) {
  constexpr float kSettlesAt = 0.5F;  // Impatience.
  const size_t place = block.first + i;
  Body& body = tick.after.bodies[place];
  const Vec2 position = tick.after.positions[place];
  if (body.motion == Motion::kToGoal || body.motion == Motion::kByField) {
    const Ground* ground = tick.wayfinder.ground(tick.after.layers[place]);
    if (IsAtTarget(body, position) &&
        (ground == nullptr || ground->walls.IsLineClear(position, body.target, 0))) {
      return Arrive(body, events);
    }
    if (body.impatience < kSettlesAt || (tick.number + body.rank) % 8 != 0) return;
    std::array<int32_t, 6> nearest;
    const size_t count = std::min<size_t>(nearest.size(), tick.settings.model.max_neighbors);
    for (size_t n = 0; n < count; ++n) nearest[n] = block.neighbors[n][i];
    if (!ShouldSettle(tick, place, {nearest.data(), count})) return;
    Arrive(body, events);
    body.Set(Body::kSettled);
  } else if (body.flags == Body::kArrived && body.motion == Motion::kStand &&
             body.impatience == 0) {
    // It stepped aside for someone, and now goes back.
    const double leeway = body.arrival_radius + tick.presences[place].radius;
    if (SquaredLength(body.target - position) <= leeway * leeway) return;
    // In a group, going back would only push the next one out.
    const bool in_group = tick.wayfinder.journeys()[body.rank].group_radius > leeway;
    if (in_group) {
      body.Set(Body::kSettled);
    } else {
      body.motion = Motion::kToGoal;
    }
  }
}

HWY_NOINLINE void StoreBlock(const Tick& tick, const Block& block, Events& events) {
  const double dt = tick.settings.dt;
  const double lattice_step = tick.lattice_step;
  Body* bodies = &tick.after.bodies[block.first];
  Vec2* positions = &tick.after.positions[block.first];
  Vec2f* velocities = &tick.after.velocities[block.first];
  Presence* presences = &tick.after.presences[block.first];
  ForEachLocation(tick, block, [&](size_t begin, size_t end, int32_t location) HWY_ATTR {
    const Ground* ground = tick.wayfinder.ground(location);
    for (size_t i = begin; i < end; ++i) {
      const float radius = tick.presences[block.first + i].radius;
      velocities[i] = block.velocity.Get(i);
      Vec2 step = ToDouble(velocities[i]) * dt;
      if (ground != nullptr && block.pressure[i] != Presence::kFixed) {
        const double wall_gap = block.wall_count > 0 ? block.wall_gap[0][i] : kFar;
        const double room = std::min(wall_gap, ground->walls.reach() - radius);
        if (room <= 0 || SquaredLength(step) >= room * room) {
          const Vec2 allowed = ground->walls.Move(positions[i], step, radius) - positions[i];
          if (Distance(allowed, step) > lattice_step) {
            step = allowed;
            velocities[i] = ToFloat(OnLattice(step, lattice_step) / dt);
          }
        }
      }
      positions[i] += OnLattice(step, lattice_step);
      presences[i] = {radius, block.pressure[i], block.wish.Get(i)};
      Body& body = bodies[i];
      body.heading = block.heading[i];
      body.impatience = block.impatience[i];
      if (body.impatience > 0 || body.Is(Body::kArrived) || IsAtTarget(body, positions[i]))
        CheckArrival(tick, block, i, events);
    }
  });
}

void MoveBlocks(const Tick& tick, size_t begin, size_t end, Events& events) {
  thread_local const auto scratch = std::make_unique<Block>();
  Block& block = *scratch;
  for (block.first = begin; block.first < end; block.first += kBlockSize) {
    block.count = std::min(kBlockSize, end - block.first);
    LoadBlock(tick, block, events);
    FindNeighbors(tick, block);
    FormWishes(tick, block);
    if (tick.settings.model.kind == Avoidance::kOrca) {
      Orca(tick, block).ChooseVelocities();
    } else {
      Pedestrians(tick, block).ChooseVelocities();
    }
    TakeStock(tick, block);
    StoreBlock(tick, block, events);
  }
}

}  // namespace
}  // namespace agmen::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen::crowd {

HWY_EXPORT(MoveBlocks);

void MoveAgents(const Tick& tick, size_t begin, size_t end, Events& events) {
  HWY_DYNAMIC_DISPATCH(MoveBlocks)(tick, begin, end, events);
}

}  // namespace agmen::crowd
#endif
