// The movement tick for a block of agents: load, find neighbours, wish, avoid, step.
#include <cstddef>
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

constexpr float kSettlesAt = 0.5F;  // Impatience.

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

HWY_INLINE Vec2f AimOf(const Body& body, Vec2 position) {
  return ToFloat(body.Driven() ? body.target : body.target - position);
}

void FindWay(const Tick& tick, const Ground& ground, size_t i, Block& block, Events& events) {
  Body& body = tick.after.bodies[block.first + i];
  const Vec2 position = tick.after.positions[block.first + i];
  const float radius = tick.presences[block.first + i].radius;
  if (body.motion == Motion::kByField) {
    block.flow.Set(i, tick.wayfinder.FieldOf(body).Direction(position));
  } else if (body.Walking()) {
    if (!tick.wayfinder.Follow(body, position, radius, ground, tick.number))
      events.lost.push_back(body.rank);
    block.aim[i] = AimOf(body, position);
  }
}

// For the block's agents in [begin, end), who are all on this ground.
void LookAtGround(const Tick& tick, const Ground& ground, size_t begin, size_t end, Block& block,
                  Events& events) {
  const std::span<const Vec2> positions(&tick.after.positions[block.first + begin], end - begin);
  std::array<uint32_t, kBlockSize> near;
  const size_t near_count = ground.walls.SelectNear(positions, near.data());
  for (size_t i = begin; i < end; ++i) FindWay(tick, ground, i, block, events);
  for (const uint32_t n : std::span(near.data(), near_count)) {
    const size_t i = begin + n;
    NoteWalls(ground.walls, positions[n], tick.presences[block.first + i].radius, i, block);
  }
}

// Brings the agents to their new places, and lays out what the vector code needs.
HWY_NOINLINE void LoadBlock(const Tick& tick, Block& block, Events& events) {
  const uint32_t* order = &tick.index.order()[block.first];
  Body* bodies = &tick.after.bodies[block.first];
  Vec2* positions = &tick.after.positions[block.first];
  const Body* old_bodies = tick.before.bodies.data();
  const Vec2* old_positions = tick.before.positions.data();
  for (size_t i = 0, count = block.count; i < count; ++i) {
    const Body& body = old_bodies[order[i]];
    const Vec2 position = old_positions[order[i]];
    block.aim[i] = AimOf(body, position);
    bodies[i] = body;
    positions[i] = position;
    if (body.motion == Motion::kByField) tick.wayfinder.FieldOf(body).Prefetch(position);
  }
  block.wall_count = 0;
  block.flow = {};
  ForEachLocation(tick, block, [&](size_t begin, size_t end, int32_t location) HWY_ATTR {
    std::fill_n(&tick.after.layers[block.first + begin], end - begin, location);
    if (const Ground* ground = tick.wayfinder.ground(location)) {
      LookAtGround(tick, *ground, begin, end, block, events);
    }
  });
  static_assert(offsetof(Body, rank) == offsetof(Body, impatience) + 8 &&
                offsetof(Body, motion) == offsetof(Body, rank) + 6);
  for (size_t i = 0; i < block.count; i += kLanes) {
    const Quads front =
        LoadQuads([&](size_t lane) -> const void* { return &bodies[i + lane].max_speed; });
    const Quads back =
        LoadQuads([&](size_t lane) -> const void* { return &bodies[i + lane].impatience; });
    Store(block.max_speed, i, front[0]);
    Store(block.heading, i, front[1]);
    Store(block.impatience, i, front[2]);
    Store(block.arrival_radius, i, front[3]);
    const Ints bytes = hn::BitCast(kInts, back[3]);
    hn::Store(hn::BitCast(kInts, back[2]), kInts, &block.rank[i]);
    hn::Store(hn::And(hn::ShiftRight<16>(bytes), SplatInt(0xff)), kInts, &block.motion[i]);
    hn::Store(hn::ShiftRight<24>(bytes), kInts, &block.flags[i]);
  }
}

void CheckArrival(const Tick& tick, const Block& block, size_t i, Events& events) {
  const size_t place = block.first + i;
  Body& body = tick.after.bodies[place];
  const Vec2 position = tick.after.positions[place];
  std::array<int32_t, 6> places;
  const auto nearest = [&] {
    const size_t count = std::min<size_t>(places.size(), tick.settings.model.max_neighbors);
    for (size_t n = 0; n < count; ++n) places[n] = block.neighbors[n][i];
    return std::span<const int32_t>(places.data(), count);
  };
  if (body.motion == Motion::kToGoal || body.motion == Motion::kByField) {
    const Ground* ground = tick.wayfinder.ground(tick.after.layers[place]);
    if (IsAtTarget(body, position) &&
        (ground == nullptr || ground->walls.IsLineClear(position, body.target, 0))) {
      return Arrive(body, events);
    }
    if (body.impatience < kSettlesAt || (tick.number + body.rank) % 8 != 0) return;
    if (!ShouldSettle(tick, place, nearest())) return;
    Arrive(body, events);
    body.Set(Body::kSettled);
  } else if (body.flags == Body::kArrived && body.motion == Motion::kStand &&
             body.impatience == 0) {
    // It stepped aside for someone, and goes back once they have passed.
    const double leeway = body.arrival_radius + tick.presences[place].radius;
    if (SquaredLength(body.target - position) <= leeway * leeway) return;
    // In a group, going back would only push the next one out.
    const bool in_group = tick.wayfinder.journeys()[body.rank].group_radius > leeway;
    const auto walks = [&](int32_t other) { return tick.presences[other].wish != Vec2f{}; };
    if (in_group) {
      body.Set(Body::kSettled);
    } else if (std::ranges::none_of(nearest(), walks)) {
      body.motion = Motion::kToGoal;
    }
  }
}

// Cuts short a step that meets a wall.
void HeedWalls(const Tick& tick, Block& block, size_t i, const Walls& walls) {
  const size_t place = block.first + i;
  const float radius = tick.presences[place].radius;
  const float wall_gap = block.wall_count > 0 ? block.wall_gap[0][i] : kFar;
  const float room = std::min(wall_gap, static_cast<float>(walls.reach()) - radius);
  if ((room > 0 && SquaredLength(block.step[i]) < room * room) ||
      block.pressure[i] == Presence::kFixed)
    return;
  const Vec2 position = tick.after.positions[place];
  const Vec2 step = ToDouble(block.step[i]);
  const Vec2 allowed = walls.Move(position, step, radius) - position;
  if (Distance(allowed, step) <= tick.lattice_step) return;
  const Vec2 shift = Vec2{0x1.8p52, 0x1.8p52} * tick.lattice_step;
  block.step[i] = ToFloat((allowed + shift) - shift);
  tick.after.velocities[place] = block.step[i] / static_cast<float>(tick.settings.dt);
}

// Steps are whole numbers of lattice steps, so a scene moves the same wherever it is.
HWY_NOINLINE void TakeSteps(const Tick& tick, Block& block) {
  const Floats lattice_step = Splat(static_cast<float>(tick.lattice_step));
  const Floats steps_per_speed = Splat(static_cast<float>(tick.settings.dt / tick.lattice_step));
  for (size_t i = 0; i < block.count; i += kLanes) {
    const size_t place = block.first + i;
    const Vec2s velocity = block.velocity.Load(i);
    const Vec2s wish = block.wish.Load(i);
    const Presences presence(LoadRecords(tick.presences + place));
    hn::StoreInterleaved4(presence.radius, Load(block.pressure, i), wish.x, wish.y, kFloats,
                          &tick.after.presences[place].radius);
    hn::StoreInterleaved2(velocity.x, velocity.y, kFloats, &tick.after.velocities[place].x);
    hn::StoreInterleaved2(NearestWhole(kFloats, velocity.x * steps_per_speed) * lattice_step,
                          NearestWhole(kFloats, velocity.y * steps_per_speed) * lattice_step,
                          kFloats, &block.step[i].x);
    hn::StoreInterleaved2(Load(block.heading, i), Load(block.impatience, i), kFloats,
                          block.heading_and_impatience[i].data());
  }
  ForEachLocation(tick, block, [&](size_t begin, size_t end, int32_t location) HWY_ATTR {
    if (const Ground* ground = tick.wayfinder.ground(location)) {
      for (size_t i = begin; i < end; ++i) HeedWalls(tick, block, i, ground->walls);
    }
  });
  Body* bodies = &tick.after.bodies[block.first];
  Vec2* positions = &tick.after.positions[block.first];
  for (size_t i = 0, count = block.count; i < count; ++i) {
    positions[i] += ToDouble(block.step[i]);
    bodies[i].heading = block.heading_and_impatience[i][0];
    bodies[i].impatience = block.heading_and_impatience[i][1];
  }
}

// A generous test on whole vectors leaves CheckArrival only the few that it may concern.
HWY_NOINLINE void CheckArrivals(const Tick& tick, const Block& block, Events& events) {
  for (size_t i = 0; i < block.count; i += kLanes) {
    const Floats reach = Load(block.arrival_radius, i) * Splat(1.01F) + Splat(0.01F);
    const FloatMask near = SquaredLength(Load(block.aim, i) - Load(block.step, i)) < reach * reach;
    const FloatMask arrived =
        hn::RebindMask(kFloats, hn::Load(kInts, &block.flags[i]) == SplatInt(Body::kArrived));
    const FloatMask stands = Doing(block, i, Motion::kStand);
    const FloatMask may_arrive =
        hn::AndNot(stands, hn::Or(near, Load(block.impatience, i) >= Splat(kSettlesAt)));
    const FloatMask concerned = hn::Or(may_arrive, hn::And(stands, hn::AndNot(near, arrived)));
    for (uint64_t lanes = BitsOf(hn::And(concerned, FirstLanes(block.count - i))); lanes != 0;
         lanes &= lanes - 1) {
      CheckArrival(tick, block, i + std::countr_zero(lanes), events);
    }
  }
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
    TakeSteps(tick, block);
    CheckArrivals(tick, block, events);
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
