#pragma once

#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "agmen/autopilot/world.h"
#include "autopilot/atlas.h"
#include "autopilot/character.h"
#include "autopilot/exit_graph.h"
#include "autopilot/outbox.h"
#include "autopilot/seating.h"

namespace agmen::autopilot {

struct Definition {
  std::string name;
  bool registered = false;                     ///< Some set has held it under that name.
  bool awaited = false;                        ///< Read from a snapshot, and not yet provided.
  std::shared_ptr<const CustomAction> code{};  ///< Shared, as a call may outlive its entry.
  Tally tally{};

  void Transfer(Archive& archive) {
    archive(name, registered, tally);
    for (const int64_t total : {tally.completed, tally.failed, tally.interrupted, tally.ticks})
      archive.Check(total >= 0 && total < int64_t{1} << 60, "an action's tally");
  }
};

/// Everything in a world. Its parts refer to each other, so it never moves.
struct Stage {
  Stage(std::vector<Location> locations, const Settings& world_settings);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  /// Rounded up, so that a timer fires on the first tick at or after its deadline.
  Ticks TicksIn(double seconds) const;
  Ticks After(double seconds) const { return now + TicksIn(seconds); }
  Spot SpotOf(CharacterId id) const { return {crowd.Location(id), crowd.Position(id)}; }
  bool Contains(CharacterId id) const {
    return id >= 0 && id < std::ssize(characters) && !characters[id].removed;
  }
  /// Picks up edits of the terrains, except inside a callback, where steps are under way on them.
  void SyncTerrain();
  /// Takes note of the edits that the crowd has picked up.
  void NoteTerrainEdits();
  /// Brings the exits and the seats up to date.
  void RefreshTables();
  /// The one stored copy of these rules.
  std::shared_ptr<const Rules> Intern(Rules rules);
  /// Calls user code, and returns whether it came back without an exception.
  bool Guarded(FunctionRef<void()> callback);
  void ThrowAnyFault();

  void RequireAction(ActionId action) const;
  void RequireState(State state) const;
  void RequireArguments(const Arguments& arguments) const;
  void RequireCall(const Call& call) const;
  void RequireRules(const Rules& rules) const;
  void RequireHome(Home home) const;
  World::References FindReferences() const;

  /// Runs the characters that are due, as the second half of a tick.
  void Decide(Profile& profile);
  void Transfer(Archive& archive);

  Settings settings;
  Crowd crowd;
  Atlas atlas;
  ExitGraph exits;
  Seating seating;
  std::vector<uint64_t> terrain_versions;
  bool routes_in_doubt = false;  ///< An edit may have broken trips.

  Ticks now = 0;
  RandomStream random;
  std::deque<Character> characters;  ///< By id. A callback that adds some moves none.
  std::vector<Ticks> alarms;         ///< By id: the earlier of `wake` and `trip.check_at`.

  std::vector<Definition> definitions;  ///< By action id.
  std::vector<std::string> state_names;
  std::map<std::string, State, std::less<>> states_by_name;
  std::shared_ptr<const Policy> policy;
  bool policy_awaited = false;
  std::unordered_multimap<uint64_t, std::weak_ptr<const Rules>> rules_by_hash;
  size_t rules_swept_at = 0;
  std::string attachment;

  World* world = nullptr;
  int callback_depth = 0;
  std::exception_ptr fault;

  // Scratch of one tick.
  std::vector<CharacterId> due;
  std::vector<CharacterId> due_alone;
  std::vector<CharacterId> undecided;  ///< Those to ask the policy about.
  bool collecting_undecided = false;
  std::vector<ActionId> choices;
  std::vector<Outbox> outboxes;
  struct Batch {
    struct Member {
      ActionId action;
      int64_t payload;
      CharacterId id;
      uint32_t generation;
    };
    std::vector<Member> waiting;
    std::vector<CharacterId> ids;
    std::vector<State> states;
  } batch;
};

}  // namespace agmen::autopilot
