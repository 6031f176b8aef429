#include <array>
#include <unordered_set>

#include "mission/document.h"

namespace agmen::mission {
namespace {

// In the order of UnitType.
constexpr auto kUnitTypes =
    std::to_array<Text>({"planes", "armor", "artillery", "aeronautics", "lights", "radios", "ships",
                         "stationary", "trains", "vehicles"});

Text Before(Text text, char mark) { return text.substr(0, text.find(mark)); }
/// All of the text if the mark is not in it.
Text After(Text text, char mark) { return text.substr(text.find(mark) + 1); }

UnitType TypeOf(Text path) {
  return Named<UnitType>(kUnitTypes, Before(path, '.')).value_or(UnitType::kUnknown);
}

/// A skin's name may hold spaces. It ends with its extension, or else before the last number.
void ReadSkin(const Line& line, size_t first, Stationary& aircraft) {
  if (first >= line.size()) return;
  const auto ends_name = [&](size_t i) {
    return line[i] == "null" || Lowered(line[i]).ends_with(".bmp");
  };
  size_t last = first;
  while (!ends_name(last) && last + 1 < line.size() &&
         !(last + 2 == line.size() && line.IsNumber(last + 1)))
    ++last;
  if (line[first] != "null") aircraft.skin = line.Span(first, last);
  aircraft.show_markings = line.Flag(last + 1);
}

void ReadParkedAircraft(const Line& line, Document& document, Stationary& aircraft) {
  if (line.size() < 8) return;
  const bool old_with_skin = line.size() > 8 && !(line.IsNumber(8) && line.IsNumber(9));
  if (old_with_skin) return ReadSkin(line, 7, aircraft);
  const int32_t spawn = line.IntegerOrZero(8);
  aircraft.air_force = ReadAirForce(line[7], document);
  aircraft.allows_spawning = spawn == 1 || spawn == 2;
  aircraft.is_restorable = spawn == 2;
  ReadSkin(line, 10, aircraft);
}

Stationary ReadStationary(const Line& line, Document& document) {
  line.Need(6);
  Stationary object;
  const Text path = line[1];
  object.id = line[0];
  object.type = TypeOf(Same(path.substr(0, 9), "vehicles.") ? path.substr(9) : path);
  object.code = After(path, '$');
  object.belligerent = document.Side(line[2]);
  object.pos = line.Ground(3);
  object.rotation_angle = line.Angle(5);
  if (object.type == UnitType::kArtillery) {
    object.awakening_time = line.NumberOrZero(6);
    object.range = line.IntegerOrZero(7);
    object.skill = document.SkillAt(line, 8);
    object.use_spotter = line.Flag(9);
  } else if (object.type == UnitType::kShip) {
    object.awakening_time = line.NumberOrZero(7);
    object.skill = document.SkillAt(line, 8);
    object.recharge_time = line.NumberOrZero(9);
  } else if (object.type == UnitType::kAircraft) {
    ReadParkedAircraft(line, document, object);
  }
  return object;
}

Chief ReadChief(const Line& line, Document& document) {
  line.Need(3);
  Chief chief;
  chief.id = line[0];
  chief.type = TypeOf(line[1]);
  chief.code = After(line[1], '.');
  chief.belligerent = document.Side(line[2]);
  if (chief.type == UnitType::kArmor && chief.code.find('-') != Text::npos) {
    chief.count = std::max(1, static_cast<int32_t>(TryNumber(Before(chief.code, '-')).value_or(1)));
  } else if (chief.type == UnitType::kShip) {
    chief.hibernation = line.NumberOrZero(3);
    chief.skill = document.SkillAt(line, 4);
    chief.recharge_time = line.NumberOrZero(5);
  }
  return chief;
}

RoadPoint ReadRoadPoint(const Line& line, Document& document) {
  line.Need(line.size() > 3 && document.MayBeCut(line) ? 6 : 3);
  if (line.size() < 6) return {line.Ground(0), line.Number(2)};
  return {line.Ground(0), line.Number(2), true, line.Number(3), line.Integer(4), line.Number(5)};
}

Building ReadBuilding(const Line& line, Document& /*document*/) {
  line.Need(6);
  return {line[0], After(line[1], '$'), line.Ground(3), line.Angle(5), line.Number(2) == 0};
}

Objective ReadObjective(const Line& line, Document& document) {
  line.Need(8);
  Objective objective;
  objective.type = document.Code(line[0], TargetType::kCoverBridge, "target type");
  objective.priority = document.Code(line[1], Priority::kHidden, "priority");
  objective.in_sleep_mode = line.Flag(2);
  objective.delay = line.Number(3);
  objective.level = line.Integer(4);
  objective.pos = line.Ground(5);
  objective.radius = line.Number(7);
  if (line.size() >= 10) {
    objective.waypoint = line.Integer(8);
    objective.object_id = line[9];
  }
  if (line.size() >= 12) objective.object_pos = line.Ground(10);
  return objective;
}

Camera ReadCamera(const Line& line, Document& document) {
  line.Need(3);
  return {{line.Number(0), line.Number(1), line.Number(2)},
          line.size() > 3 ? document.Side(line[3]) : Belligerent::kNone};
}

FrontMarker ReadFrontMarker(const Line& line, Document& document) {
  line.Need(4);
  return {line[0], line.Ground(1), document.Side(line[3])};
}

Rocket ReadRocket(const Line& line, Document& document) {
  line.Need(9);
  return {line[0],
          line[1],
          document.Side(line[2]),
          line.Ground(3),
          line.Angle(5),
          line.Number(6),
          line.Integer(7),
          line.Number(8),
          line.size() >= 11 ? std::optional(line.Ground(9)) : std::nullopt};
}

}  // namespace

void ReadGround(Document& document, Mission& mission) {
  mission.stationary = document.ReadList("NStationary", ReadStationary);
  mission.buildings = document.ReadList("Buildings", ReadBuilding);
  mission.targets = document.ReadList("Target", ReadObjective);
  mission.cameras = document.ReadList("StaticCamera", ReadCamera);
  mission.front_markers = document.ReadList("FrontMarker", ReadFrontMarker);
  mission.rockets = document.ReadList("Rocket", ReadRocket);
  mission.chiefs = document.ReadList("Chiefs", ReadChief);
  std::unordered_set<std::string> listed;
  for (Chief& chief : mission.chiefs) {
    if (listed.insert(Lowered(chief.id)).second) {
      chief.road = document.ReadList(std::string(chief.id) + "_Road", ReadRoadPoint);
    } else {
      document.Warn(chief.id,
                    "the chief " + Quoted(chief.id) + " is listed twice; the first has the road");
    }
  }
}

}  // namespace agmen::mission
