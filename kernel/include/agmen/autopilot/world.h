#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "agmen/autopilot/actions.h"
#include "agmen/autopilot/layout.h"
#include "agmen/core/function_ref.h"
#include "agmen/core/simulation.h"
#include "agmen/crowd/crowd.h"

namespace agmen::autopilot {

class World;
struct Stage;

/// Metres and seconds.
struct Settings {
  uint64_t seed = 0;
  AvoidanceModel avoidance{};
  double dt = 1.0 / 60;
  double walk_speed = 1.34;
  double run_speed = 4.02;
  double exit_length = 0.54;    ///< What a crossing adds to a route.
  double seat_approach = 0.27;  ///< From a seat to the point in front where it is taken and left.
  double talk_distance = 0.8;
  double home_stroll = 2;      ///< Least time spent walking about a home location.
  double home_stay = 5;        ///< Time spent behind a home door.
  double failure_pause = 0.5;  ///< Rest from drawing after three failures in a row.
  double jam_patience = 5;     ///< A standard action fails after this long caught in a jam.
  /// Idle characters that may decide in one tick; the others follow in the next ticks.
  int64_t decisions_per_tick = 800;

  void Validate() const;
  void Transfer(Archive& archive);
};

enum class Pose : uint8_t { kStay, kWalk, kRun, kSit };

/// One character or many.
struct Ids : std::span<const CharacterId> {
  Ids(std::span<const CharacterId> many) : span(many) {}
  Ids(const std::vector<CharacterId>& many) : span(many) {}
  Ids(const CharacterId& one) : span(&one, 1) {}
};

/// One step of a custom action for the characters `ids`: it replaces each state with the next.
/// It runs on the stepping thread and may do anything to the world but step or save it.
using StepFunction = std::function<void(World& world, std::span<const CharacterId> ids,
                                        std::span<State> states, const Arguments& arguments)>;

struct CustomAction {
  std::string name;
  StepFunction step;
  /// Whether one call a tick serves everyone with the same payload, rather than one call each.
  bool batched = false;
};

/// Chooses in place of the random draw. `actions` comes filled with kNoAction, which means: draw.
using Policy = std::function<void(World& world, std::span<const CharacterId> ids,
                                  std::span<ActionId> actions)>;

/// How an action has fared, over all characters.
struct Tally {
  int64_t completed = 0;
  int64_t failed = 0;
  int64_t interrupted = 0;
  int64_t ticks = 0;

  void Transfer(Archive& archive) { archive(completed, failed, interrupted, ticks); }
};

/// Characters that choose what to do, over a crowd that takes them there. An exception from a
/// custom action or the policy ends that action; it is thrown once the tick or the call is over.
class World final : public Simulation {
 public:
  World(std::vector<Location> locations, const Settings& settings);
  /// Custom actions and the policy are not in a snapshot: Provide and SetPolicy before stepping.
  static World FromSnapshot(std::string_view snapshot);
  World(World&& other) noexcept;
  ~World() override;

  const Settings& settings() const;
  /// Its agent ids are the character ids.
  const Crowd& crowd() const;
  /// What timers read. Inside a tick it is the time at the end of that tick.
  double game_time() const;
  /// Bytes of the caller's that are saved with the world.
  std::string& attachment();

  // The map.

  std::span<const std::string> location_names() const;
  std::span<const Place> places() const;
  std::span<const Exit> exits() const;
  std::span<const Seat> seats() const;
  CharacterId SeatHolder(SeatId seat) const;

  PlaceId AddPlace(const Place& place);
  ExitId AddExit(PlaceId from, PlaceId to);
  /// Returns the first new id.
  SeatId AddSeats(std::span<const Seat> seats);
  void SetSeatUsable(std::span<const int64_t> seats, bool usable);
  void SetExitBanned(ExitId exit, bool banned);
  /// Exempts characters from a ban on the exit, or ends that.
  void SetExitAllowed(Ids ids, ExitId exit, bool allowed);
  /// Builds the routing tables now rather than at first use.
  void Prepare();
  /// Ten tries in one of `locations`, from the random stream of `drawer` or else of the world.
  std::optional<Spot> RandomFreePoint(std::span<const LocationId> locations,
                                      CharacterId drawer = kNone);

  // Characters. Each call checks all its arguments before it changes anything.

  /// A spot with no location adds an unspawned character.
  std::vector<CharacterId> Add(std::span<const Spot> spots);
  void Remove(Ids ids);
  bool Contains(CharacterId id) const;
  void RequireCharacters(Ids ids) const;
  /// Spans beside `ids` have one value per character.
  void Teleport(Ids ids, std::span<const Spot> spots);
  void SetHeadings(Ids ids, std::span<const float> headings);
  /// Whether each has a route. Without one it stands, unless `force` takes it straight there.
  std::vector<uint8_t> MoveTo(Ids ids, std::span<const Spot> targets, bool run, bool force = false);
  void Halt(Ids ids);

  Spot SpotOf(CharacterId id) const;
  Pose PoseOf(CharacterId id) const;
  SeatId SeatOf(CharacterId id) const;
  CharacterId PartnerOf(CharacterId id) const;
  ActionId ActionOf(CharacterId id) const;
  State StateOf(CharacterId id) const;
  bool IsMoving(CharacterId id) const;
  bool IsAuto(CharacterId id) const;
  bool IsInterruptable(CharacterId id) const;

  // Action sets.

  /// Stops each character's action and gives it a copy of `actions`.
  void SetActions(Ids ids, const Actions& actions);
  /// Calls `edit` on a copy of each distinct set of rules among the characters.
  void EditRules(Ids ids, FunctionRef<void(Rules&)> edit);
  void SetInterestingPlaces(Ids ids, const SharedList& locations);
  void SetFriends(Ids ids, const SharedList& friends);
  void SetHomes(Ids ids, std::span<const Home> homes);
  void SetQueue(Ids ids, std::span<const Call> queue);
  void Enqueue(Ids ids, const Call& call);

  const Rules& RulesOf(CharacterId id) const;
  const SharedList& InterestingPlacesOf(CharacterId id) const;
  const SharedList& FriendsOf(CharacterId id) const;
  Home HomeOf(CharacterId id) const;
  std::span<const Call> QueueOf(CharacterId id) const;
  double DrawParam(CharacterId id, std::string_view name);

  // The life cycle.

  void SetAuto(Ids ids, bool on);
  void SetInterruptable(Ids ids, bool interruptable);
  /// Whether each started. `end_previous` false leaves out the outgoing action's `end` call.
  std::vector<uint8_t> Start(Ids ids, const Call& call, bool end_previous = true);
  void Stop(Ids ids);
  void StartRandom(Ids ids);
  /// Steps the action now. Without a state, at most once a tick.
  void Update(Ids ids, State state = kNoState);
  /// One step of a standard action, for a custom action to build on. Returns the next state.
  State CallStandard(CharacterId id, ActionId action, State state, const Arguments& arguments = {});
  /// Spares the running custom action its calls for this long, or until a walk ends.
  void Sleep(Ids ids, double seconds);

  // Custom behaviour.

  ActionId Define(CustomAction action);
  /// Gives back its function to an action that was read from a snapshot.
  void Provide(ActionId action, StepFunction step, bool batched);
  /// An empty policy restores random draws.
  void SetPolicy(Policy policy);
  State StateNamed(std::string_view name);

  /// By id; a forgotten action has an empty name.
  std::vector<std::string> ActionNames() const;
  std::span<const std::string> state_names() const;
  /// By action id, with the running actions' ticks so far.
  std::vector<Tally> Tallies() const;
  /// What the characters' rules, queues and running actions refer to, each sorted.
  struct References {
    std::vector<ActionId> custom_actions;
    std::vector<int64_t> payloads;
  };
  References FindReferences() const;
  /// The same, and drops every other custom action, so that Define may use its id again.
  References ForgetUnused();
  /// Whether a custom action or the policy is being called.
  bool in_callback() const;

 private:
  World();
  void BeforeTick() override;
  void Tick() override;
  void AfterTick() override;
  void TransferState(Archive& archive) override;
  std::string_view kind() const override { return "world"; }

  /// Runs `act` for each character still in the world, then `finish`, then throws any fault.
  template <class Act>
  void ForEachActor(Ids ids, const Act& act, FunctionRef<void()> finish = [] {});

  std::unique_ptr<Stage> stage_;
};

}  // namespace agmen::autopilot
