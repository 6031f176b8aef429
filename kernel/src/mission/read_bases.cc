#include "mission/document.h"

namespace agmen::mission {
namespace {

BornPlace ReadBase(const Line& line, Document& document) {
  line.Need(4);
  BornPlace base;
  base.belligerent = document.Side(line[0]);
  base.range = line.Number(1);
  base.pos = line.Ground(2);
  // Mods shift the later columns. In the game's own layout the 18th is the only decimal.
  if (line.size() < 18 || line[17].find('.') == Text::npos) return base;
  base.options = {line.Flag(4),    line.Number(5),  line.Number(6),  line.Number(7),
                  line.Integer(8), line.Number(9),  line.Number(10), line.Number(11),
                  line.Flag(12),   line.Flag(13),   line.Flag(14),   line.Flag(15),
                  line.Flag(16),   line.Number(17), line.Flag(18),   line.Flag(19),
                  line.Flag(20),   line.Flag(21),   line.Flag(22)};
  return base;
}

void ReadBaseAircraft(const Line& line, std::vector<BaseAircraft>& aircraft) {
  size_t first_weapon = 1;
  if (line[0] == "+") {
    Require(!aircraft.empty(), "a '+' line has no aircraft above it");
  } else {
    const int32_t limit = line.size() > 1 ? line.Integer(first_weapon++) : -1;
    aircraft.push_back({line[0], limit < 0 ? std::nullopt : std::optional(limit), {}});
  }
  for (const Text weapon : line.columns().subspan(first_weapon))
    aircraft.back().weapons.push_back(weapon);
}

}  // namespace

void ReadBases(Document& document, Mission& mission) {
  std::vector<size_t> numbers;  // A skipped line keeps its number.
  size_t lines = 0;
  document.Read("BornPlace", [&](const Line& line) {
    ++lines;
    mission.born_places.push_back(ReadBase(line, document));
    numbers.push_back(lines - 1);
  });
  for (size_t i = 0; i < numbers.size(); ++i) {
    BornPlace& base = mission.born_places[i];
    document.Read("BornPlace" + ToText(numbers[i]),
                  [&](const Line& line) { ReadBaseAircraft(line, base.aircraft); });
    document.Read("BornPlaceCountries" + ToText(numbers[i]), [&](const Line& line) {
      base.air_forces.push_back(ReadAirForce(line[0], document));
    });
  }
}

}  // namespace agmen::mission
