#include <algorithm>
#include <cmath>

#include "agmen/autopilot/actions.h"
#include "agmen/core/error.h"

namespace agmen::autopilot {
namespace {

constexpr double kMaxChance = 1e9;

void RequireChances(double min_chance, double max_chance) {
  RequireNonNegative(min_chance, "min_chance");
  RequireNonNegative(max_chance, "max_chance");
  Require(min_chance <= max_chance, "min_chance ", min_chance, " is above max_chance ", max_chance);
  Require(max_chance <= kMaxChance, "a chance may be at most ", kMaxChance, ", got ", max_chance);
  const bool whole = min_chance == std::floor(min_chance) && max_chance == std::floor(max_chance);
  Require(whole || min_chance == max_chance, "a range of chances needs whole numbers, got ",
          min_chance, " to ", max_chance);
}

void RequireRange(double low, double high) {
  RequireNonNegative(low, "lo");
  RequireNonNegative(high, "hi");
  Require(low <= high, "lo ", low, " is above hi ", high);
}

template <class Items>
auto* FindNamed(Items& items, std::string_view name) {
  const auto found = std::ranges::find_if(items, [&](auto& item) { return item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

template <class Item>
const Item& RequireNamed(const std::vector<Item>& items, std::string_view name, const char* what) {
  if (const Item* found = FindNamed(items, name)) return *found;
  std::string known;
  for (const Item& item : items) known += (known.empty() ? "" : ", ") + item.name;
  Refuse("unknown ", what, " '", name, "'; this set has: ", known.empty() ? "none" : known);
}

Rules MakeStandardRules() {
  Rules rules;
  const auto add = [&](ActionId action, double min_chance, double max_chance, double cooldown = 0) {
    rules.SetAction(kStandardActionNames[action], action, min_chance, max_chance);
    rules.SetCooldown(action, cooldown);
  };
  add(kSpawn, 0, 0);
  add(kFollow, 0, 0);
  add(kSit, 70, 70, 5);
  add(kOtherPlace, 40, 40);
  add(kNearLocation, 20, 20);
  add(kRandomLocation, 10, 10);
  add(kInterestingPlace, 20, 20);
  add(kLookAround, 40, 40);
  add(kHome, 10, 50, 10);
  add(kToFriend, 20, 40, 2);
  rules.SetRandomParam("sit", 5, 50);
  rules.SetRandomParam("look_around", 0.4, 1.5);
  rules.SetRandomParam("to_friend", 2, 5);
  return rules;
}

}  // namespace

const Rules& Rules::Standard() {
  static const Rules rules = MakeStandardRules();
  return rules;
}

void Rules::SetAction(std::string_view name, ActionId action, double min_chance,
                      double max_chance) {
  Require(!name.empty(), "an action needs a name");
  RequireChances(min_chance, max_chance);
  Entry* entry = FindNamed(entries, name);
  if (entry == nullptr) entry = &entries.emplace_back(Entry{std::string(name), action});
  // A name stays allowed or blocked when its function is replaced.
  std::ranges::replace(allow, entry->action, action);
  std::ranges::replace(block, entry->action, action);
  *entry = {entry->name, action, min_chance, max_chance, entry->cooldown};
}

void Rules::SetCooldown(ActionId action, double seconds) {
  RequireNonNegative(seconds, "a cooldown");
  Require(std::ranges::count(entries, action, &Entry::action) > 0,
          "only a registered action can have a cooldown");
  for (Entry& entry : entries) {
    if (entry.action == action) entry.cooldown = seconds;
  }
}

void Rules::SetRandomParam(std::string_view name, double low, double high) {
  RequireRange(low, high);
  Param* param = FindNamed(params, name);
  if (param == nullptr) param = &params.emplace_back();
  *param = {std::string(name), low, high};
}

void Rules::Recode(const std::vector<ActionId>& ids) {
  for (Entry& entry : entries) entry.action = ids.at(entry.action);
  for (ActionId& action : allow) action = ids.at(action);
  for (ActionId& action : block) action = ids.at(action);
}

const Rules::Entry& Rules::EntryNamed(std::string_view name) const {
  return RequireNamed(entries, name, "action");
}

const Rules::Param& Rules::ParamNamed(std::string_view name) const {
  return RequireNamed(params, name, "random parameter");
}

const Rules::Param* Rules::FindParam(std::string_view name) const {
  return FindNamed(params, name);
}

bool Rules::Blocks(ActionId action) const {
  return std::ranges::count(block, action) > 0 ||
         (!allow.empty() && std::ranges::count(allow, action) == 0);
}

void Rules::Validate() const {
  for (const Entry& entry : entries) {
    Require(!entry.name.empty(), "an action needs a name");
    RequireChances(entry.min_chance, entry.max_chance);
    RequireNonNegative(entry.cooldown, "a cooldown");
  }
  for (const Param& param : params) RequireRange(param.low, param.high);
}

}  // namespace agmen::autopilot
