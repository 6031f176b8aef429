#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agmen/core/archive.h"
#include "agmen/core/vec2.h"

namespace agmen::steering {

/// Maps slot i, from 0, to an offset (right, forward) in the leader's frame. The leader has no
/// slot.
struct Pattern {
  enum class Shape : uint8_t { kCircle, kSquare, kListed };
  static constexpr float kCharacterRadius = 0.6F;
  static constexpr int32_t kColumns = 3;

  static Pattern Circle(float character_radius = kCharacterRadius);
  static Pattern Cross(float character_radius = kCharacterRadius);
  static Pattern Square(int32_t columns = kColumns, float character_radius = kCharacterRadius);
  static Pattern Listed(std::vector<Vec2> offsets);

  void Validate() const;
  /// Refuses more members than there are slots.
  void RequireRoom(size_t members) const;
  /// The slots of a formation with as many members as `slots` has room for.
  void Offsets(std::span<Vec2> slots) const;
  void Transfer(Archive& archive) { archive(shape, character_radius, columns, listed); }

  Shape shape = Shape::kListed;
  float character_radius = kCharacterRadius;
  int32_t columns = kColumns;
  std::vector<Vec2> listed{};
};

/// A (right, forward) offset in world axes, for a leader facing along the unit vector `forward`.
constexpr Vec2 FromLeaderFrame(Vec2 offset, Vec2 forward) {
  return forward * offset.y - LeftOf(forward) * offset.x;
}

/// Where the slots of `members` members lie, for a leader whose heading is in radians.
std::vector<Vec2> SlotPositions(const Pattern& pattern, size_t members, Vec2 leader,
                                double heading);

}  // namespace agmen::steering
