// The fixed things of a world: locations, places, exits and seats.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "agmen/core/archive.h"
#include "agmen/core/vec2.h"
#include "agmen/space/terrain.h"

namespace agmen::autopilot {

/// Every id counts up from 0 in the order of adding.
using CharacterId = int64_t;
using LocationId = int32_t;
using PlaceId = int32_t;
using ExitId = int32_t;
using SeatId = int32_t;
inline constexpr int32_t kNone = -1;

/// Routes between all pairs of exits are tabulated, which is what bounds their number.
inline constexpr size_t kMaxExits = 8192;
inline constexpr size_t kMaxExitsPerLocation = 1024;
inline constexpr size_t kMaxCharacters = 10'000'000;

struct Location {
  std::string name;
  std::shared_ptr<SharedTerrain> terrain;
};

/// A point in one location's own coordinates.
struct Spot {
  LocationId location = kNone;
  Vec2 point{};

  void Transfer(Archive& archive) { archive(location, point); }
};

/// A named rectangle.
struct Place {
  std::string name;
  LocationId location = kNone;
  Vec2 low{};
  Vec2 high{};

  Spot center() const { return {location, (low + high) / 2}; }
  Vec2 half_size() const { return (high - low) / 2; }
  void Transfer(Archive& archive) { archive(name, location, low, high); }
};

/// A one-way link between places in different locations.
struct Exit {
  PlaceId from = kNone;
  PlaceId to = kNone;
  bool banned = false;

  void Transfer(Archive& archive) { archive(from, to, banned); }
};

struct Seat {
  Spot spot;
  float heading = 0;  ///< Radians; the way that its holder faces.
  bool usable = true;

  void Transfer(Archive& archive) { archive(spot, heading, usable); }
};

/// A whole location, or a door in it.
struct Home {
  LocationId location = kNone;
  PlaceId door = kNone;

  void Transfer(Archive& archive) { archive(location, door); }
};

}  // namespace agmen::autopilot
