// What one call of Steerer::Steer hands to the vector code.
#pragma once

#include "agmen/core/buffer.h"
#include "agmen/space/cell_index.h"
#include "agmen/steering/steerer.h"

namespace agmen::steering {

inline constexpr int32_t kNobody = -1;
inline constexpr int64_t kColumnsPerRange = 4;

/// A position as the sum of two floats. Subtracting the parts separately gives a short offset to
/// float precision anywhere, with no shared origin that would depend on the vector width.
struct SplitPoint {
  Vec2f high;
  Vec2f low;

  static SplitPoint Of(Vec2 point) {
    const Vec2f high = ToFloat(point);
    return {high, ToFloat(point - ToDouble(high))};
  }
};

/// An agent as its neighbours see it.
struct Body {
  SplitPoint position;
  Vec2f velocity;
  Vec2f facing;
  int32_t index;
  int32_t id;    ///< The low bits, to break ties.
  float weight;  ///< How many agents it stands for.
};

struct Steerer::Scratch {
  CellIndex agent_index;
  Buffer<Body> bodies;             // In the order of agent_index.
  Buffer<uint32_t> bodies_before;  // By place, if some cells are sampled; else empty.
  Buffer<int32_t> member_of;       // By agent index.
  CellIndex obstacle_index;
  Buffer<Vec2> slots;  // By member.
};

/// `values[i]`, or `otherwise` for a column that was left out.
template <class T>
T ValueOr(std::span<const T> values, size_t i, T otherwise = {}) {
  return values.empty() ? otherwise : values[i];
}

struct Job {
  const Blend& blend;
  const Agents& agents;
  std::span<const uint32_t> members;
  const Step& step;
  std::span<MemberState> states;
  std::span<Motion> motions;
  Steerer::Scratch& scratch;

  int64_t Id(size_t agent) const { return ValueOr(agents.ids, agent, static_cast<int64_t>(agent)); }
  int32_t Location(size_t agent) const { return ValueOr(agents.locations, agent); }
  /// kNobody if there is no such agent.
  int32_t IndexOf(int64_t id) const;
};

/// Fills scratch.bodies for these places of the index.
void DescribeBodies(const Job& job, size_t begin, size_t end);
/// Steers the members at these places of the index.
void SteerPlaces(const Job& job, size_t begin, size_t end);
/// Steers these members, for a blend that needs no index.
void SteerMembers(const Job& job, size_t begin, size_t end);

}  // namespace agmen::steering
