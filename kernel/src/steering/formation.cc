#include "agmen/steering/formation.h"

#include <algorithm>
#include <numbers>

#include "agmen/core/error.h"
#include "agmen/core/math.h"
#include "steering/range.h"

namespace agmen::steering {
namespace {

Pattern Validated(Pattern pattern) {
  pattern.Validate();
  return pattern;
}

// Each slot is the last one turned by a fixed step, which costs no trigonometry per slot.
void CircleOffsets(double character_radius, std::span<Vec2> slots) {
  const auto count = static_cast<double>(std::max<size_t>(slots.size(), 2));
  const Vec2 step = UnitVector(2 * std::numbers::pi / count);
  Vec2 offset{3 * character_radius / UnitVector(std::numbers::pi / count).y, 0};
  for (Vec2& slot : slots) {
    slot = offset;
    offset = offset * step.x + LeftOf(offset) * step.y;
  }
}

void SquareOffsets(double character_radius, int32_t columns, std::span<Vec2> slots) {
  Vec2 cell{};
  for (Vec2& slot : slots) {
    cell = cell.x + 1 < columns ? Vec2{cell.x + 1, cell.y} : Vec2{0, cell.y - 1};
    slot = cell * (2 * character_radius);
  }
}

}  // namespace

Pattern Pattern::Circle(float character_radius) {
  return Validated({Shape::kCircle, character_radius});
}

Pattern Pattern::Cross(float character_radius) {
  RequireSize(character_radius, "character_radius");
  const double arm = 2.0 * character_radius;
  return Listed({{-arm, arm}, {-arm, -arm}, {arm, arm}, {arm, -arm}});
}

Pattern Pattern::Square(int32_t columns, float character_radius) {
  return Validated({Shape::kSquare, character_radius, columns});
}

Pattern Pattern::Listed(std::vector<Vec2> offsets) {
  return Validated({.listed = std::move(offsets)});
}

void Pattern::Validate() const {
  Require(shape <= Shape::kListed, "unknown formation pattern");
  RequireSize(character_radius, "character_radius");
  Require(columns > 0, "columns must be at least 1, got ", columns);
  RequireInRange(listed, "offsets");
}

void Pattern::RequireRoom(size_t members) const {
  Require(shape != Shape::kListed || members <= listed.size(), "the formation has ", listed.size(),
          " slots, too few for ", members, " members");
}

void Pattern::Offsets(std::span<Vec2> slots) const {
  RequireRoom(slots.size());
  switch (shape) {
    case Shape::kCircle:
      return CircleOffsets(character_radius, slots);
    case Shape::kSquare:
      return SquareOffsets(character_radius, columns, slots);
    case Shape::kListed:
      std::copy_n(listed.begin(), slots.size(), slots.begin());
  }
}

std::vector<Vec2> SlotPositions(const Pattern& pattern, size_t members, Vec2 leader,
                                double heading) {
  Require(members <= kMaxAgents, "members must be at most ", kMaxAgents, ", got ", members);
  RequireInRange(std::span(&leader, 1), "leader");
  RequireInRange(std::span(&heading, 1), "heading");
  std::vector<Vec2> slots(members);
  pattern.Offsets(slots);
  const Vec2 forward = UnitVector(heading);
  for (Vec2& slot : slots) slot = leader + FromLeaderFrame(slot, forward);
  return slots;
}

}  // namespace agmen::steering
