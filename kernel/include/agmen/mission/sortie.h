#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "agmen/core/simulation.h"
#include "agmen/mission/mission.h"
#include "agmen/mission/rules.h"
#include "agmen/space/terrain.h"

namespace agmen::mission {

inline constexpr int32_t kNone = -1;
inline constexpr size_t kMaxUnits = 5'000'000;

/// The units of one flight, chief or stationary object. Groups and units come in that order.
struct Group {
  Text id;
  Belligerent side;
  UnitType type;
  uint32_t first;
  uint32_t count;
};

enum class Status : uint8_t { kAbsent, kGround, kRolling, kAirborne, kLanded, kDestroyed };

struct Unit {
  Vec2 position{};
  double height = 0;
  Vec2f facing{1, 0};
  Status status = Status::kAbsent;

  bool live() const { return status != Status::kAbsent && status < Status::kLanded; }
  Position place() const { return {position.x, position.y, height}; }
  void Transfer(Archive& archive) { archive(position, height, facing, status); }
};

struct Event {
  // clang-format off
  enum class Kind : uint8_t {
    kAppeared, kRolled, kTookOff, kReached, kRadio, kPatrolVertex, kPatrolEnded, kPursuitBegan,
    kEscortBegan, kBrokeOff, kApproach, kWentAround, kLanded, kStrike, kDeparted, kHalted, kAlerted,
    kWoke, kFired, kDestroyed
  };
  // clang-format on

  double time = 0;
  Position pos;  ///< Of `unit`.
  int32_t unit = 0;
  int32_t other = kNone;  ///< The target; for kDestroyed, the attacker.
  int32_t point = kNone;  ///< A route point, a patrol's vertex or an approach's corner.
  Kind kind{};

  void Transfer(Archive& archive) { archive(time, pos.x, pos.y, pos.z, unit, other, point, kind); }
};

/// Whom a threat map is for.
enum class Against : uint8_t { kAir, kSurface };

/// A mission being flown, with a simple model of flight and damage; docs/missions.md has the rules.
class Sortie final : public Simulation {
 public:
  /// Refuses a mission that has a flight without a side.
  explicit Sortie(std::shared_ptr<const Mission> mission, const SortieSettings& settings = {});
  static Sortie FromSnapshot(std::string_view snapshot);
  Sortie(const Sortie& other);
  Sortie& operator=(const Sortie& other);
  ~Sortie() override;

  /// Whether every flight has landed, been lost or run out of route, and every column has stopped.
  /// Stepping on is allowed: guns still fire.
  bool done() const;
  /// Steps until done(), or until the clock reads `time_limit` seconds.
  void Run(double time_limit);

  /// The sum of the influence of `side`'s enemies: their guns and, if asked, airborne aircraft.
  void Threat(Belligerent side, Against against, bool with_aircraft, const GridFrame& frame,
              std::span<float> grid) const;
  /// Runs a copy on from here with each seed, in parallel. Returns a row per seed, with each
  /// group's count of destroyed units.
  std::vector<int32_t> Losses(std::span<const uint64_t> seeds, double time_limit) const;

  const std::shared_ptr<const Mission>& mission() const;
  std::span<const Group> groups() const;
  std::span<const Unit> units() const;
  const std::pmr::deque<Event>& events() const;
  /// The longest range of any threat, in metres.
  double longest_range() const;

 private:
  struct Parts;

  Sortie();
  void Tick() override;
  void TransferState(Archive& archive) override;
  std::string_view kind() const override { return "sortie"; }

  std::unique_ptr<Parts> parts_;
};

}  // namespace agmen::mission
