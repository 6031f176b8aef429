#include "agmen/mission/rules.h"

#include <array>

#include "agmen/core/error.h"

namespace agmen::mission {
namespace {

constexpr double kLeastPositive = 0.01;
constexpr double kLargest = 1e6;
constexpr double kLongestTick = 5;

constexpr auto kFields = std::to_array<Rules::Field>({
    {"turn_rate", &Rules::turn_rate, kLeastPositive},
    {"climb_rate", &Rules::climb_rate, kLeastPositive},
    {"acceleration", &Rules::acceleration, kLeastPositive},
    {"default_speed", &Rules::default_speed, kLeastPositive},
    {"reach_radius", &Rules::reach_radius},
    {"formation_spacing", &Rules::formation_spacing},
    {"closing_speed", &Rules::closing_speed},
    {"takeoff_spacing", &Rules::takeoff_spacing},
    {"pair_gap", &Rules::pair_gap},
    {"roll_interval", &Rules::roll_interval},
    {"liftoff_speed", &Rules::liftoff_speed, kLeastPositive},
    {"taxi_speed", &Rules::taxi_speed, kLeastPositive},
    {"runway_capture", &Rules::runway_capture},
    {"pattern_length", &Rules::pattern_length, kLeastPositive},
    {"pattern_width", &Rules::pattern_width},
    {"pattern_height", &Rules::pattern_height},
    {"pattern_speed", &Rules::pattern_speed, kLeastPositive},
    {"touchdown_height", &Rules::touchdown_height},
    {"strike_radius", &Rules::strike_radius},
    {"engagement_time", &Rules::engagement_time},
    {"air_fire_range", &Rules::air_fire_range},
    {"escort_height", &Rules::escort_height},
    {"column_spacing", &Rules::column_spacing},
    {"column_speed", &Rules::column_speed, kLeastPositive},
    {"reload_time", &Rules::reload_time},
    {"ship_range", &Rules::ship_range, kLeastPositive},
    {"machine_gun_range", &Rules::machine_gun_range, kLeastPositive},
    {"heavy_flak_range", &Rules::heavy_flak_range, kLeastPositive},
    {"light_flak_range", &Rules::light_flak_range, kLeastPositive},
    {"gun_range", &Rules::gun_range, kLeastPositive},
    {"spotter_factor", &Rules::spotter_factor, kLeastPositive},
    {"aircraft_threat_range", &Rules::aircraft_threat_range, kLeastPositive},
    {"shot_chance", &Rules::shot_chance},
    {"strike_chance", &Rules::strike_chance},
});
static_assert(kFields.size() * sizeof(double) == sizeof(Rules));

}  // namespace

std::span<const Rules::Field> Rules::Fields() { return kFields; }

void SortieSettings::Validate() const {
  Require(dt >= 1e-3 && dt <= kLongestTick, "dt must be from 0.001 to 5 seconds, got ", dt);
  for (const Rules::Field& field : kFields) {
    const double value = rules.*field.member;
    Require(value >= field.least && value <= kLargest, field.name, " must be from ", field.least,
            " to 1e6, got ", value);
  }
  for (const Runway& runway : runways) {
    const double length = Distance(runway.from, runway.to);
    Require(length >= 1 && length <= kLargest && Length(runway.from) <= 1e9,
            "runways must have finite ends from 1 m to 1000 km apart");
  }
}

void SortieSettings::Transfer(Archive& archive) {
  archive(dt, seed, damage, log_shots, runways);
  for (const Rules::Field& field : kFields) archive(rules.*field.member);
}

}  // namespace agmen::mission
