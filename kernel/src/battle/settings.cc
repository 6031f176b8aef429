// The names and bounds of parameters and rules.
#include <algorithm>
#include <iterator>

#include "agmen/battle/params.h"
#include "agmen/battle/scenario.h"
#include "agmen/core/error.h"

namespace agmen::battle {
namespace {

constexpr Setting kParamTable[] = {
    {"weight_def_base", 0, 3},   {"weight_atk_base", 0, 3},   {"weight_def_half", 0, 3},
    {"weight_atk_half", 0, 3},   {"offensive_factor", -1, 1}, {"prune_share", 0, 0.25},
    {"hysteresis", 0, 0.25},     {"ideal_melee", 0, 20},      {"ideal_ranged", 0, 20},
    {"ideal_scout", 0, 20},      {"ideal_artillery", 0, 20},  {"mix_field", 0, 5},
    {"mix_slope", 0, 5},         {"mix_swap", 0, 5},          {"mix_pivot", 0, 20},
    {"mix_scouts", 0, 20},       {"ab_local", 0, 1},          {"ab_total", 0, 1},
    {"ab_invade", 0, 1},         {"ab_race", 0, 1},           {"ab_losing", 0, 1},
    {"db_near", 0, 0.3},         {"db_territory", 0, 0.3},    {"db_bridge", 0, 0.3},
    {"dh_count", 0, 0.3},        {"dh_intruder", 0, 0.3},     {"ah_count", 0, 0.3},
    {"db_force", 0, 1},          {"dh_force", 0, 1},          {"dh_far", 0, 1},
    {"dh_side", 0, 1},           {"dh_overflow", 0, 1},       {"ah_ring2", 0, 1},
    {"ah_ring3", 0, 1},          {"ah_side", 0, 1},           {"ah_force", 0, 1},
    {"ah_slack", 0, 1},          {"home_bonus", 0, 1},        {"dh_capacity", 1, 20},
    {"all_in", 1, 20},           {"garrison", 2, 10},         {"db_margin", 1, 5},
    {"cluster_margin", 1, 5},    {"cluster_overkill", 1, 5},  {"sally_ratio", 0.5, 2},
    {"assault_ratio", 0.5, 2},   {"hold_ratio", 0.5, 2},      {"assault_abort", 0, 0.5},
    {"regroup", 0, 1},           {"heal_danger", 0, 1},       {"cluster_link", 1, 10},
    {"target_slack", 1, 10},     {"scout_support", 1, 10},    {"sight", 6, 13},
    {"cluster_radius", 0.5, 20}, {"safe_low", 0.5, 20},       {"safe_high", 0.5, 20},
    {"leash", 25, 60},           {"heal_search", 25, 60},     {"flee_melee", 0, 0.9},
    {"flee_ranged", 0, 0.9},     {"flee_scout", 0, 0.9},      {"flee_artillery", 0, 0.9},
    {"stance_melee", 0, 1},      {"stance_ranged", 0, 1},     {"stance_scout", 0, 1},
    {"stance_artillery", 0, 1},
};

constexpr Setting kRuleTable[] = {
    {"base_zone", 0.5, 1000},       {"near_base", 0.5, 1000},
    {"territory", 0.5, 1000},       {"assault_radius", 0.5, 1000},
    {"middle_ring", 0.5, 1000},     {"lane_width", 0.5, 1000},
    {"crossing_radius", 0.5, 1000}, {"crossing_core", 0.5, 1000},
    {"post_radius", 0.5, 1000},     {"patrol_offset", 0.5, 1000},
    {"arrival_margin", 0.5, 1000},  {"heal_radius", 0.5, 1000},
    {"heal_period", 0.1, 1000},     {"heal_delay", 0, 1000},
    {"heal_skip", 0, 1000},         {"base_hp", 1, 1e9},
    {"time_limit", 1, 1e5},         {"income", 0, 1e6},
    {"gold_limit", 0, 1e6},         {"influence_period", 0.1, 1000},
    {"strategy_period", 0.1, 1000}, {"scheduler_period", 0.1, 1000},
    {"base_period", 0.1, 1000},     {"economy_period", 0.1, 1000},
    {"chase_period", 0.1, 1000},    {"provoked_time", 0, 1000},
    {"influence_radius", 1, 28},    {"ownership_margin", 0, 10},
    {"unit_radius", 0.05, 0.5},     {"stiffness", 0, 5},
    {"acceleration", 0.1, 1e6},     {"roll_spread", 0, 1},
    {"critical_chance", 0, 1},      {"critical_factor", 0, 100},
    {"berserk_bonus", 0, 100},      {"min_damage", 0, 100},
    {"halt_range", 0.1, 1},         {"chase_range", 1, 2},
    {"reposition_radius", 0, 8},    {"look_ahead", 0, 30},
    {"cover_road", 0.01, 100},      {"cover_grass", 0.01, 100},
    {"cover_forest", 0.01, 100},
};

template <class Record, size_t kCount>
Record FromValues(std::span<const Setting, kCount> table, std::span<const double> values) {
  Require(values.size() == kCount, "expected ", kCount, " values, got ", values.size());
  std::array<double, kCount> checked{};
  for (size_t i = 0; i < kCount; ++i) {
    table[i].Check(values[i]);
    checked[i] = values[i];
  }
  return std::bit_cast<Record>(checked);
}

}  // namespace

void Setting::Check(double value) const {
  Require(value >= low && value <= high, name, " must be from ", low, " to ", high, ", got ",
          value);
}

std::span<const Setting, kParamCount> ParamTable() { return kParamTable; }
std::span<const Setting, kRuleCount> RuleTable() { return kRuleTable; }

Params Params::FromVector(std::span<const double> values) {
  return FromValues<Params>(ParamTable(), values);
}

Rules Rules::FromVector(std::span<const double> values) {
  return FromValues<Rules>(RuleTable(), values);
}

void Params::Validate() const { FromVector(ToVector()); }

void Params::Transfer(Archive& archive) {
  ParamVector values = ToVector();
  archive(values);
  if (archive.reading()) *this = FromVector(values);
}

}  // namespace agmen::battle
