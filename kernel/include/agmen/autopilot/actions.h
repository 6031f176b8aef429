// Actions, their arguments and the sets that characters draw them from.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "agmen/autopilot/layout.h"

namespace agmen::autopilot {

/// A standard action, or one from World::Define.
using ActionId = int32_t;
enum StandardAction : ActionId {
  kNoAction = -1,
  kSpawn,
  kFollow,
  kSit,
  kOtherPlace,
  kNearLocation,
  kRandomLocation,
  kInterestingPlace,
  kLookAround,
  kHome,
  kToFriend,
  kFirstCustomAction,
};
inline constexpr std::array<std::string_view, kFirstCustomAction> kStandardActionNames = {
    "spawn",
    "follow",
    "sit",
    "other_place",
    "near_location",
    "random_location",
    "interesting_place",
    "look_around",
    "home",
    "to_friend"};

constexpr bool IsCustom(ActionId action) { return action >= kFirstCustomAction; }

/// A standard state, or one from World::StateNamed.
using State = int32_t;
enum StandardState : State {
  kIgnoreState = -2,  ///< What an action returns after starting another.
  kNoState = -1,
  kStart,
  kEnd,
  kMoving,
  kSitting,
  kRotation,
  kHomeWalking,
  kConversation,
  kRewindToMin,
  kRewindToMax,
  kFirstCustomState,
};
inline constexpr std::array<std::string_view, kFirstCustomState> kStandardStateNames = {
    "start",        "end",          "moving",        "sitting",      "rotation",
    "home_walking", "conversation", "rewind_to_min", "rewind_to_max"};

/// What every call of an action is given. Each action reads only its own fields.
struct Arguments {
  std::vector<LocationId> locations{};  ///< other_place; empty for the current one.
  bool run = false;                     ///< other_place and its three relatives.
  int8_t turn_at_the_end = kNone;       ///< look_around: 0, 1, or kNone to draw it.
  CharacterId to = kNone;               ///< follow, as are the distances, in metres.
  double min_dist = 1.34;
  double max_dist = 4.02;
  double keep_dist = kNone;  ///< kNone for 0.7 x min_dist.
  int64_t payload = 0;       ///< For a custom action's own use.

  void Transfer(Archive& archive) {
    archive(locations, run, turn_at_the_end, to, min_dist, max_dist, keep_dist, payload);
  }
};

struct Call {
  ActionId action = kNoAction;
  std::shared_ptr<const Arguments> arguments{};  ///< Null for the defaults.
  State state = kNoState;  ///< If given, the first step is immediate and in this state.
};

/// Which actions a character may do, and how often. A world stores equal rules once.
struct Rules {
  struct Entry {
    std::string name;
    ActionId action = kNoAction;
    double min_chance = 0;
    double max_chance = 0;
    double cooldown = 0;  ///< Seconds.

    bool operator==(const Entry&) const = default;
    void Transfer(Archive& archive) { archive(name, action, min_chance, max_chance, cooldown); }
  };
  struct Param {
    std::string name;
    double low = 0;
    double high = 0;

    bool operator==(const Param&) const = default;
    void Transfer(Archive& archive) { archive(name, low, high); }
  };

  static const Rules& Standard();

  /// Registers or replaces an action. Chances are relative weights; a range is of whole numbers.
  void SetAction(std::string_view name, ActionId action, double min_chance, double max_chance);
  void SetCooldown(ActionId action, double seconds);
  void SetRandomParam(std::string_view name, double low, double high);
  /// Replaces each action id with `ids[id]`, which carries rules over to another world.
  void Recode(const std::vector<ActionId>& ids);

  /// Both refuse an unknown name.
  const Entry& EntryNamed(std::string_view name) const;
  const Param& ParamNamed(std::string_view name) const;
  const Param* FindParam(std::string_view name) const;
  bool Blocks(ActionId action) const;
  /// Refuses numbers that the setters would have refused.
  void Validate() const;

  bool operator==(const Rules&) const = default;
  void Transfer(Archive& archive) { archive(entries, params, allow, block); }

  std::vector<Entry> entries;
  std::vector<Param> params;
  std::vector<ActionId> allow;  ///< If not empty, everything else is blocked.
  std::vector<ActionId> block;
};

/// Locations or characters. Its holders all see an edit; ids that name nothing are passed over.
struct IdList {
  std::vector<int64_t> ids;

  void Transfer(Archive& archive) { archive(ids); }
};
using SharedList = std::shared_ptr<IdList>;

/// An action set. Its copies own their rules and queues, and share the two lists.
struct Actions {
  Rules rules{};
  SharedList interesting_places = std::make_shared<IdList>();
  SharedList friends = std::make_shared<IdList>();
  Home home{};
  std::vector<Call> queue{};
};

}  // namespace agmen::autopilot
