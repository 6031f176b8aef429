// What an IL-2 1946 mission file holds, in the file's own units: metres, km/h, minutes and degrees.
// Every string_view points into the Mission's own text.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "agmen/core/archive.h"
#include "agmen/core/vec2.h"

namespace agmen::mission {

inline constexpr size_t kMaxFileBytes = size_t{256} << 20;
inline constexpr size_t kSideCount = 17;
inline constexpr int32_t kMaxFlightSize = 4;

/// Values go on to 16.
enum class Belligerent : uint8_t { kNone, kRed, kBlue };
enum class Skill : uint8_t { kRookie, kAverage, kVeteran, kAce };

constexpr bool AreEnemies(Belligerent a, Belligerent b) {
  return a != b && a != Belligerent::kNone && b != Belligerent::kNone;
}

// clang-format off
enum class Formation : uint8_t {
  kEchelonRight, kEchelonLeft, kLineAbreast, kLineAstern, kVic, kFingerFour, kDiamond
};
enum class UnitType : uint8_t {
  kAircraft, kArmor, kArtillery, kBalloon, kLight, kRadio, kShip, kStationary, kTrain, kVehicle,
  kUnknown
};
enum class AirForce : uint8_t {
  kVvsRkka, kAla, kPaf, kRaf, kRn, kRaaf, kRnzaf, kRnlaf, kUsaaf, kUsmc, kUsn,
  kLuftwaffe, kFaf, kRai, kFar, kHaf, kSaf, kIja, kIjn
};
enum class PointType : uint8_t {
  kTakeoffNormal, kTakeoffPair, kTakeoffInLine, kTakeoffTaxiing, kTakeoffTaxiingFromStatic,
  kNormal, kAirAttack, kGroundAttack, kArtillerySpotter,
  kPatrolTriangle, kPatrolSquare, kPatrolPentagon, kPatrolHexagon, kPatrolRandom,
  kLandingOnLeft, kLandingOnRight, kLandingShortOnLeft, kLandingShortOnRight, kLandingStraight
};
enum class CloudType : uint8_t { kClear, kGood, kHazy, kPoor, kBlind, kPrecipitation, kThunderstorm };
enum class Strength : uint8_t { kNone, kLow, kModerate, kStrong, kVeryStrong };
enum class TargetType : uint8_t {
  kDestroy, kDestroyArea, kDestroyBridge, kRecon, kEscort, kCover, kCoverArea, kCoverBridge
};
enum class Priority : uint8_t { kPrimary, kSecondary, kHidden };
// clang-format on

constexpr bool IsTakeoff(PointType type) { return type < PointType::kNormal; }
constexpr bool IsLanding(PointType type) { return type >= PointType::kLandingOnLeft; }
constexpr bool IsPatrol(PointType type) {
  return type >= PointType::kPatrolTriangle && type <= PointType::kPatrolRandom;
}

using Text = std::string_view;
using Options = std::vector<std::pair<Text, Text>>;

/// x is east, y north and z up.
struct Position {
  double x = 0;
  double y = 0;
  double z = 0;

  Vec2 ground() const { return {x, y}; }
};

struct RoutePoint {
  PointType type = PointType::kNormal;
  Position pos;
  double speed = 0;
  std::optional<Formation> formation;
  bool radio_silence = false;
  std::optional<Text> target_id;
  std::optional<int32_t> target_route_point;
  int32_t delay = 0;
  int32_t spacing = 0;
  int32_t patrol_cycles = 0;
  int32_t patrol_timeout = 0;
  int32_t pattern_angle = 0;
  int32_t pattern_side_size = 0;  ///< Kilometres.
  int32_t pattern_altitude_difference = 0;
};

struct Aircraft {
  Skill skill = Skill::kAverage;
  std::optional<Text> skin, nose_art, pilot, spawn;
  bool has_markings = true;
};

struct Flight {
  Text id;
  Text regiment;
  int32_t squadron_index = 0;
  int32_t flight_index = 0;
  Belligerent belligerent{};
  std::optional<Text> code, weapons;
  std::optional<double> fuel;
  bool only_ai = false;
  bool parachute = true;
  double start_time = 0;
  std::vector<Aircraft> aircraft;
  std::vector<RoutePoint> route;
  Options extra;
};

struct Stationary {
  Text id;
  Text code;
  Position pos;
  double rotation_angle = 0;
  double awakening_time = 0;
  double recharge_time = 0;
  std::optional<Text> skin;
  int32_t range = 0;
  UnitType type{};
  Belligerent belligerent{};
  std::optional<Skill> skill;
  std::optional<AirForce> air_force;
  bool use_spotter = false;
  bool allows_spawning = false;
  bool is_restorable = false;
  bool show_markings = false;
};

struct RoadPoint {
  Position pos;
  double surface = 0;
  bool is_checkpoint = false;
  double delay = 0;
  int32_t section_length = 0;
  double metres_per_second = 0;
};

struct Chief {
  Text id;
  UnitType type{};
  Text code;
  Belligerent belligerent{};
  int32_t count = 1;
  double hibernation = 0;
  std::optional<Skill> skill;
  double recharge_time = 0;
  std::vector<RoadPoint> road;
};

struct Building {
  Text id;
  Text code;
  Position pos;
  double rotation_angle = 0;
  bool ruined = false;
};

struct Objective {
  std::optional<TargetType> type;
  std::optional<Priority> priority;
  bool in_sleep_mode = false;
  double delay = 0;
  int32_t level = 0;
  Position pos;
  double radius = 0;
  std::optional<int32_t> waypoint;
  std::optional<Text> object_id;
  std::optional<Position> object_pos;
};

struct BaseAircraft {
  Text code;
  std::optional<int32_t> limit;
  std::vector<Text> weapons;
};

/// The columns of a base after the fourth.
struct BaseOptions {
  bool parachutes;
  double air_height, air_speed, air_heading;
  int32_t max_pilots;
  double radar_min_height, radar_max_height, radar_range;
  bool air_always, limits_enabled, limits_lost, spawning_disabled, friction_enabled;
  double friction;
  bool limits_stationary, default_icon, air_if_deck_full, spawn_in_stationary, return_to_start;
};

struct BornPlace {
  Belligerent belligerent{};
  double range = 0;
  Position pos;
  std::optional<BaseOptions> options;
  std::vector<BaseAircraft> aircraft;
  std::vector<std::optional<AirForce>> air_forces;
};

struct Camera {
  Position pos;
  Belligerent belligerent{};
};

struct FrontMarker {
  Text id;
  Position pos;
  Belligerent belligerent{};
};

struct Rocket {
  Text id;
  Text code;
  Belligerent belligerent{};
  Position pos;
  double rotation_angle = 0;
  double delay = 0;
  int32_t count = 0;
  double period = 0;
  std::optional<Position> destination;
};

struct Main {
  std::optional<Text> map, player;
  std::optional<double> time, cloud_height;
  bool time_constant = false;
  bool weapons_constant = false;
  std::optional<CloudType> cloud_type;
  Belligerent army{};
  std::optional<int32_t> player_num;
  Options extra;
};

struct Season {
  std::optional<int32_t> year, month, day;
  Options extra;
};

struct Weather {
  std::optional<double> wind_direction, wind_speed;
  std::optional<Strength> gust, turbulence;
  Options extra;
};

struct RespawnTime {
  std::optional<double> bigship, ship, aeroanchored, artillery, searchlight;
  Options extra;
};

struct Note {
  uint32_t line = 0;  ///< From 1.
  std::string message;
};

/// Everything that a Mission is made from.
struct Source {
  std::string text{};
  bool skip_bad_lines = false;
  /// By flight id or regiment, ahead of the naming rules.
  std::vector<std::pair<std::string, Belligerent>> sides{};

  void Transfer(Archive& archive) { archive(text, skip_bad_lines, sides); }
};

struct Mission {
  std::shared_ptr<const Source> source;
  Main main;
  Season season;
  Weather weather;
  RespawnTime respawn_time;
  Options mds;
  std::vector<Text> scouts_red, scouts_blue;
  std::vector<Flight> flights;
  std::vector<Stationary> stationary;
  std::vector<Chief> chiefs;
  std::vector<Building> buildings;
  std::vector<Objective> targets;
  std::vector<BornPlace> born_places;
  std::vector<Camera> cameras;
  std::vector<FrontMarker> front_markers;
  std::vector<Rocket> rockets;
  std::vector<Note> warnings, skipped;
};

/// Refuses text that is no mission, and the first bad line, with "line N: cause".
std::shared_ptr<const Mission> ReadMission(Source source);

/// From the default regiments and the naming rules; kNone if they do not tell.
Belligerent SideOfRegiment(std::string_view regiment);

}  // namespace agmen::mission
