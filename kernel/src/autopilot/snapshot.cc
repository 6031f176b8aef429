// Saving, loading and hashing a world.
#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>
#include <type_traits>
#include <unordered_map>

#include "agmen/core/error.h"
#include "autopilot/stage.h"

namespace agmen::autopilot {
namespace {

/// Stores each shared object where it is first met, and its number after that. 0 is null.
template <class T>
class SharedObjects {
 public:
  using Value = std::remove_const_t<T>;

  /// `adopt` checks a value that has been read, and makes the object.
  template <class Adopt>
  void Transfer(Archive& archive, std::shared_ptr<T>& object, const Adopt& adopt) {
    uint32_t number = 0;
    if (!archive.reading()) {
      const size_t known = numbers_.size();
      if (object) number = numbers_.try_emplace(object.get(), known + 1).first->second;
      archive(number);
      if (number > known) archive(const_cast<Value&>(*object));
      return;
    }
    archive(number);
    archive.Check(number <= objects_.size() + 1, "a shared object");
    if (number > objects_.size()) {
      Value value;
      archive(value);
      objects_.push_back(adopt(std::move(value)));
    }
    object = number == 0 ? nullptr : objects_[number - 1];
  }

 private:
  std::unordered_map<const T*, uint32_t> numbers_;
  std::vector<std::shared_ptr<T>> objects_;
};

class CharacterArchive {
 public:
  CharacterArchive(Stage& stage, Archive& archive) : stage_(stage), archive_(archive) {}

  void Transfer(Character& self) {
    archive_(self.action, self.state, self.wake, self.started_at, self.stepped_at,
             self.paused_until, self.burst_at, self.burst, self.failures, self.automatic,
             self.interruptable, self.removed, self.trip, self.memory, self.random, self.seated,
             self.seat, self.partner, self.leader, self.home, self.cooling_until, self.passes);
    TransferArguments(self.arguments);
    rules_.Transfer(archive_, self.rules, [&](Rules rules) {
      stage_.RequireRules(rules);
      return stage_.Intern(std::move(rules));
    });
    for (SharedList* list : {&self.interesting_places, &self.friends}) {
      lists_.Transfer(archive_, *list,
                      [](IdList ids) { return std::make_shared<IdList>(std::move(ids)); });
    }
    uint64_t queued = self.queue.size();
    archive_(queued);
    archive_.Check(queued <= archive_.unread().size() / sizeof(ActionId), "a queue's length");
    self.queue.resize(queued);
    for (Call& call : self.queue) {
      archive_(call.action, call.state);
      TransferArguments(call.arguments);
    }
  }

 private:
  void TransferArguments(std::shared_ptr<const Arguments>& arguments) {
    arguments_.Transfer(archive_, arguments, [](Arguments value) {
      return std::make_shared<const Arguments>(std::move(value));
    });
  }

  Stage& stage_;
  Archive& archive_;
  SharedObjects<const Rules> rules_;
  SharedObjects<const Arguments> arguments_;
  SharedObjects<IdList> lists_;
};

bool IsTick(Ticks tick) { return tick >= -kNever && tick <= kNever; }

void CheckTrip(const Stage& stage, const Trip& trip, const Archive& archive) {
  const bool direct = trip.way.next == kNone && trip.way.last == kNone;
  archive.Check(direct || (stage.exits.Has(trip.way.next) && stage.exits.Has(trip.way.last)),
                "a trip's exit");
  archive.Check(trip.status != Trip::Status::kWalking || stage.atlas.Has(trip.goal.location),
                "a trip's goal");
  archive.Check(IsTick(trip.checked_at), "a trip's clock");
  RequireFinite(trip.goal.point + trip.leg_start + trip.leg_end, "a trip's goal");
  RequireNonNegative(trip.radius, "a trip's radius");
}

void CheckCharacter(const Stage& stage, CharacterId id, const Archive& archive) {
  const Character& self = stage.characters[id];
  const Memory& memory = self.memory;
  archive.Check(self.rules && self.interesting_places && self.friends, "an action set");
  if (self.action != kNoAction) {
    stage.RequireCall({self.action, self.arguments});
    stage.RequireState(self.state);
  }
  for (const Call& call : self.queue) stage.RequireCall(call);
  for (const ExitId exit : self.passes) archive.Check(stage.exits.Has(exit), "an exit");
  stage.RequireHome(self.home);
  CheckTrip(stage, self.trip, archive);
  archive.Check(IsTick(memory.began) && IsTick(memory.planned_at) && self.started_at >= 0 &&
                    self.started_at < kNever / 2 && std::isfinite(memory.duration) &&
                    std::isfinite(memory.heading),
                "an action's memory");
  archive.Check(
      memory.hidden_in == kNone || (stage.atlas.Has(memory.hidden_in) && memory.action == kHome &&
                                    memory.state == kHomeWalking),
      "a hiding place");
  archive.Check(self.partner == kNone || (stage.Contains(self.partner) && self.partner != id &&
                                          stage.characters[self.partner].partner == id),
                "a pair");
  archive.Check(self.leader >= kNone && self.leader < std::ssize(stage.characters), "a leader");
  archive.Check(self.seat == kNone
                    ? !self.seated
                    : stage.seating.Has(self.seat) && stage.seating.holder(self.seat) == kNone,
                "a seat's holder");
  const bool walking = self.trip.status == Trip::Status::kWalking;
  archive.Check(!self.removed || (!self.automatic && self.action == kNoAction && !walking),
                "a removed character");
}

void CheckNoFollowCycle(const Stage& stage, const Archive& archive) {
  std::vector<CharacterId> reached_from(stage.characters.size(), kNone);
  for (CharacterId first = 0; first < std::ssize(reached_from); ++first) {
    CharacterId id = first;
    for (; id != kNone && reached_from[id] == kNone; id = stage.characters[id].leader) {
      reached_from[id] = first;
    }
    archive.Check(id == kNone || reached_from[id] != first, "a chain of followers");
  }
}

/// Checks the characters that have been read, and rebuilds what follows from them.
void AdoptCharacters(Stage& stage, const Archive& archive) {
  std::vector<CharacterId> present;
  for (CharacterId id = 0; id < std::ssize(stage.characters); ++id) {
    if (stage.Contains(id)) present.push_back(id);
  }
  archive.Check(present == stage.crowd.Ids(), "the list of characters");
  for (CharacterId id = 0; id < std::ssize(stage.characters); ++id) {
    CheckCharacter(stage, id, archive);
    Character& self = stage.characters[id];
    if (self.seat != kNone) stage.seating.SetHolder(self.seat, id);
    if (self.leader != kNone) ++stage.characters[self.leader].followers;
    ReserveCooldowns(self);
    stage.alarms.push_back(std::min(self.wake, self.trip.check_at));
  }
  CheckNoFollowCycle(stage, archive);
  for (const ActionId action : stage.FindReferences().custom_actions) {
    stage.definitions[action].awaited = true;
  }
}

void RequireSavableActions(const Stage& stage) {
  std::set<std::string_view> names;
  for (const ActionId action : stage.FindReferences().custom_actions) {
    const Definition& definition = stage.definitions[action];
    Require(definition.registered, "cannot save a world that refers to the one-off action '",
            definition.name, "': register it with set_action");
    Require(names.insert(definition.name).second,
            "cannot save a world in which two functions are registered as '", definition.name, "'");
  }
}

void TransferNames(Stage& stage, Archive& archive) {
  bool has_policy = stage.policy || stage.policy_awaited;
  archive(stage.definitions, stage.state_names, stage.attachment, has_policy);
  if (!archive.reading()) return;
  stage.policy_awaited = has_policy;
  archive.Check(stage.definitions.size() >= kFirstCustomAction, "the list of actions");
  archive.Check(stage.state_names.size() >= kFirstCustomState, "the list of states");
  for (State state = kFirstCustomState; state < std::ssize(stage.state_names); ++state) {
    stage.states_by_name.emplace(stage.state_names[state], state);
  }
}

}  // namespace

void Stage::Transfer(Archive& archive) {
  if (callback_depth > 0) throw std::logic_error("a world cannot be saved or hashed by an action");
  if (!archive.reading()) SyncTerrain();
  if (!archive.reading() && !archive.hashing()) RequireSavableActions(*this);
  archive(settings, crowd, atlas, exits, seating, terrain_versions, routes_in_doubt, random);
  archive.Check(terrain_versions.size() == atlas.size() && atlas.size() > 0, "the locations");
  if (!archive.hashing()) TransferNames(*this, archive);

  uint64_t count = characters.size();
  archive(count);
  CharacterArchive character_archive(*this, archive);
  for (uint64_t id = 0; id < count; ++id) {
    character_archive.Transfer(archive.reading() ? characters.emplace_back() : characters[id]);
  }
  if (archive.reading()) AdoptCharacters(*this, archive);
}

}  // namespace agmen::autopilot
