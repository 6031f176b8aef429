#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "agmen/core/archive.h"
#include "agmen/core/vec2.h"

namespace agmen::mission {

/// The numbers that a mission file leaves open: metres, seconds and degrees, and km/h where noted.
struct Rules {
  double turn_rate = 12;
  double climb_rate = 10;
  double acceleration = 3;
  double default_speed = 300;  ///< km/h
  double reach_radius = 100;
  double formation_spacing = 50;
  double closing_speed = 180;  ///< km/h, of a wingman towards its slot.

  double takeoff_spacing = 20;
  double pair_gap = 15;
  double roll_interval = 5;
  double liftoff_speed = 150;  ///< km/h
  double taxi_speed = 20;      ///< km/h
  double runway_capture = 1250;

  double pattern_length = 3000;
  double pattern_width = 1500;
  double pattern_height = 300;
  double pattern_speed = 250;  ///< km/h
  double touchdown_height = 20;

  double strike_radius = 1000;
  double engagement_time = 300;
  double air_fire_range = 500;
  double escort_height = 300;

  double column_spacing = 30;
  double column_speed = 18;  ///< km/h, until a checkpoint gives one.

  double reload_time = 5;
  double ship_range = 5000;
  double machine_gun_range = 1000;
  double heavy_flak_range = 8000;
  double light_flak_range = 2500;
  double gun_range = 2000;
  double spotter_factor = 2;
  double aircraft_threat_range = 3000;
  double shot_chance = 0.02;   ///< Times (1 + skill).
  double strike_chance = 0.2;  ///< Times (1 + skill).

  struct Field {
    std::string_view name;
    double Rules::* member;
    double least = 0;
  };
  static std::span<const Field> Fields();
};

struct Runway {
  Vec2 from;
  Vec2 to;

  void Transfer(Archive& archive) { archive(from, to); }
};

struct SortieSettings {
  double dt = 0.5;
  uint64_t seed = 0;
  bool damage = true;
  bool log_shots = true;  ///< Whether each shot is an event; they far outnumber the rest.
  std::vector<Runway> runways{};
  Rules rules{};

  void Validate() const;
  void Transfer(Archive& archive);
};

}  // namespace agmen::mission
