#include "agmen/battle/commander.h"

#include <algorithm>
#include <cstddef>

namespace agmen::battle {
namespace {

constexpr int kBands = 6;

/// The parameter that an entry of a command sets. `AnyParams` may be const.
template <class AnyParams>
auto& Commanded(AnyParams& params, size_t entry) {
  return entry < kStrategies ? params.weight[entry] : params.ideal[entry - kStrategies];
}

constexpr Params kDefaults{};

/// From an entry's default to its bound on one side.
double Reach(size_t entry, bool upwards) {
  constexpr size_t kFirstWeight = offsetof(Params, weight) / sizeof(double);
  constexpr size_t kFirstIdeal = offsetof(Params, ideal) / sizeof(double);
  const Setting& bounds =
      ParamTable()[entry < kStrategies ? kFirstWeight + entry : kFirstIdeal + entry - kStrategies];
  const double usual = Commanded(kDefaults, entry);
  return upwards ? bounds.high - usual : usual - bounds.low;
}

class FeatureWriter {
 public:
  explicit FeatureWriter(float* next) : next_(next) {}

  void Share(double part, double whole = 1) {
    *next_++ = whole > 0 ? static_cast<float>(std::clamp(part / whole, 0.0, 1.0)) : 0;
  }
  template <class Parts>
  void Shares(const Parts& parts, double whole = 1) {
    for (const auto part : parts) Share(part, whole);
  }

 private:
  float* next_;
};

void DescribeArmy(const Battle& battle, int team, int viewer, FeatureWriter& out) {
  const Model& model = battle.model();
  const Army& army = battle.army(team);
  const std::vector<Vec2>& places = model.sides[team].places;
  const Vec2 line = places[kEnemyBase] - places[kOwnBase];
  const Vec2 bands_per_cell = line * (kBands / SquaredLength(line));

  std::array<int32_t, kBands> bands{};
  PerType<int64_t> hp{};
  Vec2 sum{};
  int32_t engaged = 0;
  int32_t wounded = 0;
  for (const int32_t slot : army.living) {
    const Unit& unit = army.units[slot];
    const double band = Dot(unit.position - places[kOwnBase], bands_per_cell);
    ++bands[static_cast<size_t>(std::clamp(band, 0.0, kBands - 1.0))];
    hp[unit.type] += unit.hp;
    sum += unit.position;
    engaged += unit.engaged;
    wounded += unit.wounded;
  }
  double health = 0;
  for (int type = 0; type < kUnitTypes; ++type) {
    health += static_cast<double>(hp[type]) / model.units[type].hp;
  }
  Vec2 center =
      army.living.empty() ? places[kOwnBase] : sum / static_cast<double>(army.living.size());
  if (team != viewer) center = model.Across(center);

  const double cap = model.sides[team].cap;
  out.Share(army.base_hp, model.rules.base_hp);
  out.Shares(army.type_counts, cap);
  out.Share(health, cap);
  out.Shares(bands, cap);
  out.Share(center.x, model.extent.x);
  out.Share(center.y, model.extent.y);
  out.Shares(std::array{army.in_own_zone, army.in_enemy_zone, engaged, wounded}, cap);
}

}  // namespace

Params WithCommand(Params params, const CommandVector& command) {
  for (size_t entry = 0; entry < kCommandSize; ++entry) {
    const double amount = std::clamp(command[entry], -1.0, 1.0);
    Commanded(params, entry) = Commanded(kDefaults, entry) + amount * Reach(entry, amount > 0);
  }
  return params;
}

CommandVector CommandOf(const Params& params) {
  CommandVector command{};
  for (size_t entry = 0; entry < kCommandSize; ++entry) {
    const double change = Commanded(params, entry) - Commanded(kDefaults, entry);
    if (change != 0) command[entry] = change / Reach(entry, change > 0);
  }
  return command;
}

void ObserveArmies(const Battle& battle, int team, std::span<float, kCommanderFeatures> features) {
  const Model& model = battle.model();
  const Army& army = battle.army(team);
  const Side& side = model.sides[team];
  FeatureWriter out(features.data());
  out.Share(battle.time(), model.rules.time_limit);
  out.Share(side.cap, side.cap + model.sides[1 - team].cap);
  out.Share(army.gold, model.rules.gold_limit * side.k);
  out.Share(army.assaulting);
  out.Shares(army.scores);
  out.Shares(army.quotas, side.cap);
  DescribeArmy(battle, team, team, out);
  DescribeArmy(battle, 1 - team, team, out);
}

GridFrame PlaneFrame(const Model& model, int32_t side) {
  const Scenario& map = model.battlefield->scenario();
  const int64_t longer = std::max(map.width, map.height);
  const auto cells = [&](int64_t length) {
    return static_cast<int32_t>((length * side + longer - 1) / longer);
  };
  return {cells(map.width), cells(map.height), std::max(model.extent.x, model.extent.y) / side};
}

void ObservePlanes(const Battle& battle, int team, int32_t side, std::span<float> planes) {
  const GridFrame frame = PlaneFrame(battle.model(), side);
  for (const Layer layer : {Layer::kPresence, Layer::kThreat}) {
    for (const int source : {team, 1 - team}) {
      battle.Influence(source, layer, team, frame, planes.first(frame.cell_count()));
      planes = planes.subspan(frame.cell_count());
    }
  }
}

}  // namespace agmen::battle
