// The agents' columns. They are kept in the cell index's order, which changes every tick: a "place"
// is a position in them, and a "rank" is an agent's position in id order.
#pragma once

#include <cstdint>

#include "agmen/core/archive.h"
#include "agmen/core/buffer.h"
#include "agmen/core/vec2.h"

namespace agmen::crowd {

enum class Motion : uint8_t {
  kStand,
  kVelocity,  ///< The target is a velocity that the user gave.
  kSteered,   ///< The target is a velocity from a blend of steering behaviours.
  kToGoal,    ///< Straight for the target, which is the goal.
  kToCorner,  ///< Straight for the target, a corner of its route.
  kByField,   ///< Along a shared field to the target, which is the goal.
};

/// What only the agent itself reads.
struct Body {
  static constexpr uint8_t kArrived = 1;
  static constexpr uint8_t kSettled = 2;   ///< Arrived short of a goal that others crowd round.
  static constexpr uint8_t kWaiting = 4;   ///< In the queue for a route.
  static constexpr uint8_t kStranded = 8;  ///< Its goal cannot be reached.

  Vec2 target;
  float max_speed;
  float heading;
  float impatience;  ///< Roughly, seconds without progress.
  float arrival_radius;
  uint32_t rank;
  uint16_t field;
  Motion motion;
  uint8_t flags;

  bool Is(uint8_t flag) const { return (flags & flag) != 0; }
  void Set(uint8_t flag) { flags |= flag; }
  void Clear(uint8_t flag) { flags &= static_cast<uint8_t>(~flag); }
  bool Walking() const { return motion >= Motion::kToGoal; }
  bool Driven() const { return motion == Motion::kVelocity || motion == Motion::kSteered; }
  bool HasGoal() const { return Walking() || flags != 0; }
  /// Gives up what it was doing.
  void Begin(Motion next) {
    motion = next;
    flags = 0;
  }
};

/// What its neighbours read, besides its position and velocity.
struct Presence {
  static constexpr float kFixed = -1;  ///< The pressure of an agent that never moves.

  float radius;
  float pressure;  ///< Its claim to right of way; 0 for none.
  Vec2f wish;      ///< The velocity that it wanted last tick.
};

/// Layers below 0 are outside the index: the inactive, then the ghosts of each location.
inline constexpr int32_t kInactiveLayer = -1;
constexpr int32_t FlipGhost(int32_t layer) { return -2 - layer; }
constexpr int32_t LocationOf(int32_t layer) { return layer >= 0 ? layer : FlipGhost(layer); }

struct Agents {
  Buffer<Vec2> positions;
  Buffer<Vec2f> velocities;
  Buffer<int32_t> layers;
  Buffer<Body> bodies;
  Buffer<Presence> presences;

  size_t size() const { return bodies.size(); }
  template <class Visit>
  void ForEachColumn(const Visit& visit) {
    visit(positions);
    visit(velocities);
    visit(layers);
    visit(bodies);
    visit(presences);
  }
};

}  // namespace agmen::crowd

static_assert(sizeof(agmen::crowd::Body) == 40 && sizeof(agmen::crowd::Presence) == 16);
template <>
inline constexpr bool agmen::kIsPlainData<agmen::crowd::Body> = true;
template <>
inline constexpr bool agmen::kIsPlainData<agmen::crowd::Presence> = true;
