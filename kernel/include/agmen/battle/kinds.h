#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace agmen::battle {

// These enums index tables, so they convert to integers.

enum UnitType : uint8_t { kMelee, kRanged, kScout, kArtillery };
enum Strategy : uint8_t { kDefBase, kAtkBase, kDefHalf, kAtkHalf, kNoStrategy };
enum Ground : uint8_t { kRoad, kGrass, kForest, kWater, kMountain };

inline constexpr int kTeams = 2;
inline constexpr int kUnitTypes = 4;
inline constexpr int kStrategies = 4;
inline constexpr int kOpenGrounds = 3;  ///< The grounds before kWater can be walked on.

template <class T>
using PerTeam = std::array<T, kTeams>;
template <class T>
using PerType = std::array<T, kUnitTypes>;
template <class T>
using PerStrategy = std::array<T, kStrategies>;
template <class T>
using PerGround = std::array<T, kOpenGrounds>;

inline constexpr PerType<std::string_view> kTypeNames{"melee", "ranged", "scout", "artillery"};
inline constexpr PerStrategy<std::string_view> kStrategyNames{"def_base", "atk_base", "def_half",
                                                              "atk_half"};

/// The army that parameters and rules describe; others are scaled from it.
inline constexpr int kStandardArmy = 20;
inline constexpr int kMaxArmy = 250'000;

/// A named number and its inclusive bounds.
struct Setting {
  std::string_view name;
  double low;
  double high;

  /// Refuses a value that is out of bounds or NaN.
  void Check(double value) const;
};

}  // namespace agmen::battle
