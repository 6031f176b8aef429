#include <array>
#include <unordered_set>

#include "mission/keys.h"

namespace agmen::mission {
namespace {

// In the order of PointType. An air attack has no code of its own in a file.
constexpr auto kPointCodes = std::to_array<Text>(
    {"TAKEOFF", "TAKEOFF_002", "TAKEOFF_003", "TAKEOFF_004", "TAKEOFF_005", "NORMFLY", "",
     "GATTACK", "NORMFLY_407", "NORMFLY_401", "NORMFLY_402", "NORMFLY_403", "NORMFLY_404",
     "NORMFLY_405", "LANDING", "LANDING_101", "LANDING_102", "LANDING_103", "LANDING_104"});
constexpr auto kFormationCodes = std::to_array<Text>({"F2", "F3", "F4", "F5", "F6", "F7", "F8"});

/// Campaign generators leave out the space in "310.00 42IAP00 2". Returns the speed's length.
size_t SpeedLength(const Line& line) {
  const Text column = line[4];
  const size_t point = column.find('.');
  const bool glued = point != Text::npos && !TryNumber(column) && line.IsNumber(5);
  return glued ? std::min(point + 3, column.size()) : column.size();
}

RoutePoint ReadPoint(const Line& line, Document& document) {
  const std::optional<PointType> type = Named<PointType>(kPointCodes, line[0]);
  if (!type) Refuse("unknown point type ", Quoted(line[0]));
  line.Need(5);
  RoutePoint point;
  point.type = *type;
  point.pos = {line.Number(1), line.Number(2), line.Number(3)};
  const size_t speed_length = SpeedLength(line);
  point.speed = ToNumber(line[4].substr(0, speed_length));
  for (size_t i = 4; i < line.size(); ++i) {
    const Text column = line[i].substr(i == 4 ? speed_length : 0);
    if (column.starts_with('&')) {
      if (column == "&" && document.MayBeCut(line)) Refuse("the radio flag has no digit");
      point.radio_silence = column == "&1";
    } else if (column.size() == 2 && Lower(column[0]) == 'f' && IsDigit(column[1])) {
      point.formation = Named<Formation>(kFormationCodes, column);
    } else if (i <= 5 && !point.target_id && !column.empty() && !TryNumber(column)) {
      point.target_id = column;
      point.target_route_point = line.IsNumber(i + 1) ? line.Integer(i + 1) : 0;
    }
  }
  if (point.type == PointType::kNormal && point.target_id) point.type = PointType::kAirAttack;
  return point;
}

void ReadTriggers(const Line& line, RoutePoint& point) {
  std::array<int32_t, 5> values{};
  for (size_t i = 0; i < values.size(); ++i) values[i] = line.IntegerOrZero(i + 1);
  if (IsTakeoff(point.type)) {
    point.delay = values[1];
    point.spacing = values[2];
  } else if (IsPatrol(point.type) || point.type == PointType::kArtillerySpotter) {
    point.patrol_cycles = values[0];
    point.patrol_timeout = values[1];
    point.pattern_angle = values[2];
    point.pattern_side_size = values[3];
    point.pattern_altitude_difference = values[4];
  }
}

void ReadRoute(Document& document, Flight& flight) {
  bool point_was_read = false;
  document.Read(std::string(flight.id) + "_Way", [&](const Line& line) {
    if (Same(line[0], "TRIGGERS")) {
      Require(point_was_read, "TRIGGERS has no point above it");
      return ReadTriggers(line, flight.route.back());
    }
    point_was_read = false;
    flight.route.push_back(ReadPoint(line, document));
    point_was_read = true;
  });
}

/// The keys that end in an aircraft's number.
bool ReadAircraftKey(const Line& line, Document& document, std::span<Aircraft> all,
                     std::span<std::optional<Skill>> skills) {
  const auto number = static_cast<size_t>(line[0].back() - '0');
  if (number >= all.size()) return false;
  const std::array columns{line[0].substr(0, line[0].size() - 1), line.Rest(1)};
  const Line unnumbered({columns.data(), std::min(line.size(), columns.size())});
  const Entry entry(unnumbered);
  Aircraft& aircraft = all[number];
  return entry.With("Skill", [&](Text) { skills[number] = document.SkillAt(line, 1); }) ||
         entry.Into("skin", aircraft.skin) || entry.Into("noseart", aircraft.nose_art) ||
         entry.Into("pilot", aircraft.pilot) || entry.Into("spawn", aircraft.spawn) ||
         entry.Into("numberOn", aircraft.has_markings);
}

void ReadFlightKeys(Document& document, Flight& flight) {
  int32_t count = 1;
  std::optional<Skill> shared_skill;
  std::array<std::optional<Skill>, kMaxFlightSize> skills;
  flight.aircraft.resize(kMaxFlightSize);
  const auto read_count = [&](Text column) {
    const int32_t planes = ToInteger(column);
    Require(planes >= 1 && planes <= kMaxFlightSize, "Planes must be from 1 to 4, got ", planes);
    count = planes;
  };
  document.Read(flight.id, [&](const Line& line) {
    const Entry entry(line);
    const bool known =
        entry.With("Planes", read_count) || entry.Into("Class", flight.code) ||
        entry.Into("Fuel", flight.fuel) || entry.Into("weapons", flight.weapons) ||
        entry.With("Skill", [&](Text) { shared_skill = document.SkillAt(line, 1); }) ||
        entry.Into("OnlyAI", flight.only_ai) || entry.Into("Parachute", flight.parachute) ||
        entry.With("StartTime", [&](Text minutes) { flight.start_time = ToNumber(minutes); }) ||
        ReadAircraftKey(line, document, flight.aircraft, skills);
    if (!known) flight.extra.emplace_back(line[0], line.Rest(1));
  });
  flight.aircraft.resize(count);
  for (int32_t i = 0; i < count; ++i) {
    flight.aircraft[i].skill = skills[i].value_or(shared_skill.value_or(Skill::kAverage));
  }
  if (flight.code && Same(flight.code->substr(0, 4), "air.")) flight.code->remove_prefix(4);
}

Text ReadId(const Line& line, Document& /*document*/) { return line[0]; }

}  // namespace

void ReadFlights(Document& document, Mission& mission) {
  const std::unordered_map<Text, Belligerent> sides(mission.source->sides.begin(),
                                                    mission.source->sides.end());
  std::unordered_set<std::string> listed;
  for (const Text id : document.ReadList("Wing", ReadId)) {
    if (!listed.insert(Lowered(id)).second) {
      document.Warn(id, "the flight " + Quoted(id) + " is listed twice");
    } else if (!document.Section(id)) {
      document.Warn(id, "the flight " + Quoted(id) + " has no section; is the file truncated?");
    } else {
      Flight& flight = mission.flights.emplace_back();
      flight.id = id;
      Identify(flight, sides);
      ReadFlightKeys(document, flight);
      ReadRoute(document, flight);
    }
  }
}

}  // namespace agmen::mission
