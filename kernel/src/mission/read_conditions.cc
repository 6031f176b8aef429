#include <initializer_list>

#include "mission/keys.h"

namespace agmen::mission {
namespace {

void ReadMain(Document& document, Main& main) {
  ReadKeys(document, "MAIN", main.extra, [&](const Entry& entry) {
    const auto clouds = [&](Text code) {
      main.cloud_type = document.Code(code, CloudType::kThunderstorm, "cloud type");
    };
    return entry.Into("MAP", main.map) || entry.Into("TIME", main.time) ||
           entry.Into("TIMECONSTANT", main.time_constant) ||
           entry.Into("WEAPONSCONSTANT", main.weapons_constant) ||
           entry.With("CloudType", clouds) || entry.Into("CloudHeight", main.cloud_height) ||
           entry.Into("player", main.player) ||
           entry.With("army", [&](Text code) { main.army = document.Side(code); }) ||
           entry.Into("playerNum", main.player_num);
  });
}

void ReadWeather(Document& document, Weather& weather) {
  const auto strength = [&](Text column,
                            std::initializer_list<double> codes) -> std::optional<Strength> {
    const auto* const found = std::ranges::find(codes, ToNumber(column));
    if (found != codes.end()) return static_cast<Strength>(found - codes.begin());
    document.WarnUnknown(column, "strength");
    return std::nullopt;
  };
  ReadKeys(document, "WEATHER", weather.extra, [&](const Entry& entry) {
    return entry.Into("WindDirection", weather.wind_direction) ||
           entry.Into("WindSpeed", weather.wind_speed) ||
           entry.With("Gust", [&](Text code) { weather.gust = strength(code, {0, 8, 10, 12}); }) ||
           entry.With("Turbulence",
                      [&](Text code) { weather.turbulence = strength(code, {0, 3, 4, 5, 6}); });
  });
}

Text ReadName(const Line& line, Document& /*document*/) { return line.Rest(0); }

}  // namespace

void ReadConditions(Document& document, Mission& mission) {
  ReadMain(document, mission.main);
  ReadWeather(document, mission.weather);
  Season& season = mission.season;
  ReadKeys(document, "SEASON", season.extra, [&](const Entry& entry) {
    return entry.Into("Year", season.year) || entry.Into("Month", season.month) ||
           entry.Into("Day", season.day);
  });
  RespawnTime& respawn = mission.respawn_time;
  ReadKeys(document, "RespawnTime", respawn.extra, [&](const Entry& entry) {
    return entry.Into("Bigship", respawn.bigship) || entry.Into("Ship", respawn.ship) ||
           entry.Into("Aeroanchored", respawn.aeroanchored) ||
           entry.Into("Artillery", respawn.artillery) ||
           entry.Into("Searchlight", respawn.searchlight);
  });
  ReadKeys(document, "MDS", mission.mds, [](const Entry&) { return false; });
  mission.scouts_red = document.ReadList("MDS_Scouts_Red", ReadName);
  mission.scouts_blue = document.ReadList("MDS_Scouts_Blue", ReadName);
}

}  // namespace agmen::mission
