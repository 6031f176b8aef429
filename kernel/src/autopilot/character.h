// All that is stored about one character, apart from its body in the crowd.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "agmen/autopilot/actions.h"
#include "agmen/core/random.h"
#include "autopilot/exit_graph.h"

namespace agmen::autopilot {

using Ticks = int64_t;
inline constexpr Ticks kNever = Ticks{1} << 61;

/// A walk to a goal, one leg per location.
struct Trip {
  enum class Status : uint8_t { kStanding, kWalking, kArrived, kGivenUp };
  enum class News : uint8_t { kNothing, kLegDone, kLost };

  Status status = Status::kStanding;
  News news = News::kNothing;
  bool running = false;
  bool forced = false;
  bool overdue = false;       ///< By the next check, if it has not ended the leg.
  uint8_t patience_lost = 0;  ///< Checks in a row that found it close to the end of the leg.
  uint8_t retreat = 0;        ///< Checks for which it has been backing out of a jam.
  float radius = 0;           ///< How near to the goal counts as there.
  Itinerary way{};
  Spot goal{};
  Vec2 leg_start{};
  Vec2 leg_end{};
  Ticks check_at = kNever;
  Ticks checked_at = 0;
  Vec2 checked_from{};

  void Transfer(Archive& archive) {
    archive(status, news, running, forced, overdue, patience_lost, retreat, radius, way, goal,
            leg_start, leg_end, check_at, checked_at, checked_from);
  }
};

/// What a standard action keeps between its steps.
struct Memory {
  ActionId action = kNoAction;
  State state = kNoState;        ///< The state that it is prepared for.
  LocationId hidden_in = kNone;  ///< Where it will reappear.
  float heading = 0;
  double duration = 0;
  bool turns = false;
  bool invited = false;
  Ticks began = 0;
  Ticks until = kNever;
  Ticks planned_at = -kNever;

  void Transfer(Archive& archive) {
    archive(action, state, hidden_in, heading, duration, turns, invited, began, until, planned_at);
  }
};

struct Character {
  // The running action.
  ActionId action = kNoAction;
  State state = kNoState;
  std::shared_ptr<const Arguments> arguments;
  Ticks wake = kNever;  ///< When the action, or the choice of one, is next due.
  Ticks started_at = 0;
  Ticks stepped_at = -1;
  Ticks paused_until = 0;
  Ticks burst_at = -1;
  uint8_t burst = 0;     ///< Immediate starts in the tick `burst_at`.
  uint8_t failures = 0;  ///< In a row.
  bool automatic = false;
  bool interruptable = true;
  bool removed = false;
  Trip trip;
  Memory memory;
  RandomStream random;

  // These last only for a call or a tick.
  bool ending = false;
  bool failed = false;
  uint32_t generation = 0;  ///< Changes at each start and ending, which is how a hand-over shows.
  SeatId seat_in_mind = kNone;

  // Others read these, so they never change in the parallel phase.
  bool seated = false;
  SeatId seat = kNone;
  int32_t followers = 0;
  CharacterId partner = kNone;
  CharacterId leader = kNone;

  // The action set.
  std::shared_ptr<const Rules> rules;
  SharedList interesting_places;
  SharedList friends;
  Home home;
  std::vector<Call> queue;
  std::vector<std::pair<ActionId, Ticks>> cooling_until;
  std::vector<ExitId> passes;
};

/// Makes room for every cooldown of the character's rules, so that no tick has to.
inline void ReserveCooldowns(Character& self) {
  self.cooling_until.reserve(std::ranges::count_if(
      self.rules->entries, [](const Rules::Entry& entry) { return entry.cooldown > 0; }));
}

}  // namespace agmen::autopilot
