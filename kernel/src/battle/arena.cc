#include "agmen/battle/arena.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/math.h"
#include "agmen/core/parallel.h"
#include "agmen/core/snapshot.h"

namespace agmen::battle {
namespace {

constexpr size_t kUnitsPerTask = 256;
constexpr size_t kMaxPlaneCells = size_t{1} << 28;

int32_t ScaledCap(int32_t cap, double factor) {
  return static_cast<int32_t>(std::clamp(std::round(cap * factor), 1.0, double{kMaxArmy}));
}

PerTeam<int32_t> DrawCaps(const ArenaSettings& settings, RandomStream& random) {
  PerTeam<int32_t> caps = settings.caps;
  const auto [least, most] = settings.cap_range;
  if (most > 0) caps.fill(least + static_cast<int32_t>(random.Index(most - least + 1)));
  caps[1] = ScaledCap(caps[1], 1 + settings.imbalance * random.Uniform(-1, 1));
  return caps;
}

/// Walks each unit in a random direction, stopping short of walls, so that none is cut off.
void Scatter(Battle& battle, double reach, RandomStream random) {
  const Model& model = battle.model();
  const double stride = model.cell_size / 2;
  for (int team = 0; team < kTeams; ++team) {
    const auto clear = [&](Vec2 point) {
      return std::ranges::all_of(
          std::array<Vec2, 4>{{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}}},
          [&](Vec2 corner) { return model.GroundAt(team, point + corner * stride) < kWater; });
    };
    for (int32_t slot = 0; slot < model.sides[team].cap; ++slot) {
      const Unit unit = battle.army(team).units[slot];
      const Vec2 step = UnitVector(random.Uniform(0, 2 * std::numbers::pi)) * stride;
      auto steps = static_cast<int64_t>(reach * std::sqrt(random.Unit()) / stride);
      Vec2 point = unit.position;
      while (steps-- > 0 && clear(point + step)) point += step;
      if (unit.alive() && point != unit.position) battle.PlaceUnit(team, slot, unit.type, point);
    }
  }
}

int OutcomeFor(const Battle& battle, int team) {
  if (battle.outcome() != Outcome::kTeam0Won && battle.outcome() != Outcome::kTeam1Won) return 0;
  return (battle.outcome() == Outcome::kTeam0Won) == (team == 0) ? 1 : -1;
}

/// The lead in base health and in living units, from -1 to 1; zero once the match is over.
double Potential(const Battle& battle, int team) {
  if (battle.finished()) return 0;
  const Model& model = battle.model();
  const auto standing = [&](int side) {
    const Army& army = battle.army(side);
    return army.base_hp / model.rules.base_hp +
           static_cast<double>(army.living.size()) / model.sides[side].cap;
  };
  return (standing(team) - standing(1 - team)) / 2;
}

void Advance(Battle& battle, size_t ticks) {
  constexpr size_t kTooShortToPoll = 100'000;  // Unit-ticks.
  std::optional<ScopedInterruptCheck> uninterrupted;
  const size_t units = battle.army(0).living.size() + battle.army(1).living.size();
  if (units * ticks < kTooShortToPoll) uninterrupted.emplace(nullptr);
  battle.Step(static_cast<int64_t>(ticks));
}

/// Calls `body(row)` for each row, with small matches several to a task.
template <class Body>
void ForEachRow(size_t rows, size_t slots, const Body& body) {
  ParallelFor(rows, ChunkCount(kUnitsPerTask, slots), [&](size_t begin, size_t end) {
    PollInterrupt();
    for (size_t row = begin; row < end; ++row) body(row);
  });
}

}  // namespace

void ArenaSettings::Validate() const {
  Setting{"dt", 0.001, 0.1}.Check(dt);
  Setting{"interval", dt, 600}.Check(interval);
  Setting{"teams", 1, 2}.Check(seats);
  Require(control <= Control::kOrders, "control is unknown");
  Setting{"team", kEitherTeam, 1}.Check(team);
  for (const int32_t cap : caps) Setting{"army", 1, kMaxArmy}.Check(cap);
  if (cap_range != std::array{0, 0}) {
    Setting{"the start of army_range", 1, kMaxArmy}.Check(cap_range[0]);
    Setting{"the end of army_range", static_cast<double>(cap_range[0]), kMaxArmy}.Check(
        cap_range[1]);
  }
  Setting{"imbalance", 0, 0.9}.Check(imbalance);
  Setting{"scatter", 0, 1e6}.Check(scatter);
  Setting{"shaping", 0, 1e6}.Check(shaping);
  Setting{"discount", 0, 1}.Check(discount);
  Require(!opponents.empty(), "opponent must not be an empty list");
  for (const Params& opponent : opponents) opponent.Validate();
}

int32_t ArenaSettings::MostUnits() const {
  const PerTeam<int32_t> most =
      cap_range[1] > 0 ? PerTeam<int32_t>{cap_range[1], cap_range[1]} : caps;
  return std::max(most[0], ScaledCap(most[1], 1 + imbalance));
}

void ArenaSettings::Transfer(Archive& archive) {
  archive(dt, interval, seats, control, team, caps, cap_range, imbalance, scatter, shaping,
          discount, opponents, choose_opening);
}

Arena::Arena(std::shared_ptr<const Battlefield> battlefield, ArenaSettings settings, int64_t count)
    : battlefield_(std::move(battlefield)), settings_(std::move(settings)) {
  settings_.Validate();
  slots_ = settings_.MostUnits();
  RequireCount(count);
  // The smallest battle stands in until the first Reset.
  Match match{Battle(Model(battlefield_, {{1, 1}, settings_.dt}), {}, 0)};
  if (settings_.control != Control::kSchedulers) {
    match.targets.assign(settings_.seats * slots_, {kNoUnit, kNoUnit, kNoUnit, kNoUnit});
  }
  matches_.assign(count, match);
}

void Arena::RequireCount(int64_t count) const {
  const int64_t most = kMaxArenaUnits / (kTeams * std::max<int64_t>(slots_, kStandardArmy));
  Require(count >= 1 && count <= most, "num_envs must be from 1 to ", most,
          " with armies of this size, got ", count);
}

void Arena::RequirePicks(Picks picks) const {
  int64_t previous = -1;
  for (const int64_t match : picks) {
    Require(match > previous && match < std::ssize(matches_),
            "match numbers must rise and be below ", size(), ", got ", match);
    previous = match;
  }
}

const Battle& Arena::battle(int64_t match) const {
  RequirePicks({&match, 1});
  return matches_[match].battle;
}

Battle Arena::CopyBattle(int64_t match) const {
  Battle copy = battle(match);
  copy.profile().Clear();
  copy.profile().set_enabled(true);
  return copy;
}

void Arena::Seed(int64_t match, uint64_t seed) {
  RequirePicks({&match, 1});
  matches_[match].draws = {seed};
}

void Arena::SetOpening(Picks picks, const Params& params) {
  RequirePicks(picks);
  params.Validate();
  for (const int64_t match : picks) matches_[match].opening = params;
}

void Arena::Reset(Picks picks) {
  RequirePicks(picks);
  ForEachRow(picks.size(), slots_, [&](size_t row) { Begin(matches_[picks[row]]); });
}

void Arena::Begin(Match& match) const {
  const uint64_t seed = match.draws.Bits();
  RandomStream random{match.draws.Bits()};
  const auto either = static_cast<int32_t>(random.Index(kTeams));
  match.team = settings_.team == kEitherTeam ? either : settings_.team;
  match.opponent =
      static_cast<int32_t>(random.Index(static_cast<uint32_t>(settings_.opponents.size())));
  PerTeam<int32_t> caps = DrawCaps(settings_, random);
  PerTeam<Params> params{match.opening, settings_.opponents[match.opponent]};
  if (match.team == 1) {
    std::swap(caps[0], caps[1]);
    std::swap(params[0], params[1]);
  }

  // A battle from a snapshot may have a battlefield of its own, which is let go here.
  const Model& model = match.battle.model();
  if (model.battlefield != battlefield_ ||
      caps != PerTeam<int32_t>{model.sides[0].cap, model.sides[1].cap}) {
    match.battle = Battle(Model(battlefield_, {caps, settings_.dt}), params, seed);
  }
  match.layout = random.Bits();
  Muster(match, params, seed);
}

void Arena::Muster(Match& match, const PerTeam<Params>& params, uint64_t seed) const {
  Battle& battle = match.battle;
  match.features.reset();
  battle.Reset(params, seed);
  battle.profile().set_enabled(false);
  for (int seat = 0; seat < settings_.seats; ++seat) {
    battle.SetControl(match.team ^ seat, settings_.control);
  }
  if (settings_.scatter > 0) Scatter(battle, settings_.scatter, {match.layout});
}

Arena Arena::Branch(int64_t match, int64_t count, std::optional<uint64_t> seed) const {
  RequirePicks({&match, 1});
  Arena copies(battlefield_, settings_, count);
  for (size_t index = 0; index < copies.size(); ++index) {
    Match& copy = copies.matches_[index] = matches_[match];
    if (!seed) continue;
    copy.draws = {RandomBits(*seed, index)};
    copy.battle.Reseed(copy.draws.Bits());
  }
  return copies;
}

std::vector<double> Arena::Step(Marks restart, FunctionRef<void(Match&, size_t, int)> act) {
  Require(restart.empty() || restart.size() == size(), "restart has a wrong size");
  std::vector<double> rewards(size());
  // Short steps of small matches go several to a task, which spreads the cost of handing them out.
  const auto ticks = static_cast<size_t>(std::lround(settings_.interval / settings_.dt));
  ForEachRow(size(), slots_ * ticks, [&](size_t row) {
    Match& match = matches_[row];
    Battle& battle = match.battle;
    if (!restart.empty() && restart[row]) {
      Begin(match);
    } else if (!battle.finished()) {
      match.features.reset();
      for (int seat = 0; seat < settings_.seats; ++seat) {
        act(match, row * settings_.seats + seat, match.team ^ seat);
      }
      const double before = Potential(battle, match.team);
      Advance(battle, ticks);
      const double gain = settings_.discount * Potential(battle, match.team) - before;
      rewards[row] = OutcomeFor(battle, match.team) + settings_.shaping * gain;
    }
    if (settings_.control == Control::kSchedulers) Describe(match);
  });
  return rewards;
}

std::vector<double> Arena::StepCommanders(std::span<const double> commands, Marks restart) {
  Require(commands.size() == size() * settings_.seats * kCommandSize, "actions has a wrong size");
  RequireFinite(commands, "actions");
  return Step(restart, [&](Match& match, size_t row, int team) {
    CommandVector command;
    std::copy_n(&commands[row * kCommandSize], kCommandSize, command.begin());
    Battle& battle = match.battle;
    const Params next = WithCommand(battle.army(team).params, command);
    if (next == battle.army(team).params) return;
    battle.SetParams(team, next);
    if (settings_.choose_opening && battle.tick() == 0) {
      Muster(match, {battle.army(0).params, battle.army(1).params}, battle.seed());
    }
  });
}

std::vector<double> Arena::StepUnits(std::span<const int64_t> actions, Marks restart) {
  Require(settings_.control != Control::kSchedulers, "this arena's units follow their schedulers");
  Require(actions.size() == size() * settings_.seats * slots_, "actions has a wrong size");
  const auto [least, most] = std::ranges::minmax(actions);
  Require(least >= 0 && most < kUnitActions, "actions must be from 0 to ", kUnitActions - 1,
          ", got ", least < 0 ? least : most);
  return Step(restart, [&](Match& match, size_t row, int team) {
    const std::span targets =
        std::span(match.targets).subspan((team ^ match.team) * slots_, slots_);
    OrderUnits(match.battle, team, actions.subspan(row * slots_, slots_), targets,
               settings_.interval);
  });
}

const Arena::Features& Arena::Describe(Match& match) const {
  auto& features = match.features.emplace();
  for (int seat = 0; seat < settings_.seats; ++seat) {
    battle::ObserveArmies(match.battle, match.team ^ seat, features[seat]);
  }
  return features;
}

Buffer<float> Arena::ObserveArmies(Picks picks) {
  RequirePicks(picks);
  Buffer<float> all(picks.size() * settings_.seats * kCommanderFeatures);
  auto next = all.begin();
  for (const int64_t pick : picks) {
    Match& match = matches_[pick];
    const Features& features = match.features ? *match.features : Describe(match);
    for (int seat = 0; seat < settings_.seats; ++seat) {
      next = std::ranges::copy(features[seat], next).out;
    }
  }
  return all;
}

std::array<size_t, 3> Arena::PlaneShape(int32_t side) const {
  Setting{"planes", 1, kMaxPlaneSide}.Check(side);
  const GridFrame frame = PlaneFrame(matches_[0].battle.model(), side);
  const size_t cells = size() * settings_.seats * kPlanes * frame.cell_count();
  Require(cells <= kMaxPlaneCells, "the planes of all matches may have ", kMaxPlaneCells,
          " cells, got ", cells);
  return {kPlanes, static_cast<size_t>(frame.height), static_cast<size_t>(frame.width)};
}

Buffer<float> Arena::ObservePlanes(Picks picks, int32_t side) const {
  RequirePicks(picks);
  const size_t seats = settings_.seats;
  const std::array<size_t, 3> shape = PlaneShape(side);
  const size_t cells = shape[0] * shape[1] * shape[2];
  Buffer<float> planes(picks.size() * seats * cells);
  ForEachRow(picks.size() * seats, kPlanes * slots_, [&](size_t row) {
    const Match& match = matches_[picks[row / seats]];
    battle::ObservePlanes(match.battle, match.team ^ static_cast<int>(row % seats), side,
                          std::span(planes).subspan(row * cells, cells));
  });
  return planes;
}

Arena::UnitViews Arena::ObserveUnits(Picks picks, UnitViews all) {
  RequirePicks(picks);
  Require(settings_.control != Control::kSchedulers, "this arena's units follow their schedulers");
  all.observations.resize(picks.size() * settings_.seats * slots_);
  all.masks.resize(all.observations.size());
  ForEachRow(picks.size(), slots_, [&](size_t row) {
    Match& match = matches_[picks[row]];
    PerTeam<TeamView> views{};
    for (int seat = 0; seat < settings_.seats; ++seat) {
      const size_t first = (row * settings_.seats + seat) * slots_;
      views[match.team ^ seat] = {std::span(all.observations).subspan(first, slots_),
                                  std::span(all.masks).subspan(first, slots_),
                                  std::span(match.targets).subspan(seat * slots_, slots_)};
    }
    battle::ObserveUnits(match.battle, views);
  });
  return all;
}

Arena::Statuses Arena::Report() const {
  const std::vector<int64_t> zeros(size());
  Statuses all{std::vector<uint8_t>(size()), zeros, zeros, zeros, zeros};
  for (size_t row = 0; row < size(); ++row) {
    const Match& match = matches_[row];
    all.done[row] = match.battle.finished();
    all.outcome[row] = OutcomeFor(match.battle, match.team);
    all.team[row] = match.team;
    all.opponent[row] = match.opponent;
    all.unit_ticks[row] = match.battle.unit_ticks();
  }
  return all;
}

void Arena::TransferMatch(Archive& archive, Match& match) const {
  const size_t targets = match.targets.size();
  archive(match.battle, match.opening, match.draws, match.layout, match.team, match.opponent,
          match.targets);
  if (!archive.reading()) return;
  match.battle.profile().set_enabled(false);
  const Model& model = match.battle.model();
  const Scenario& map = model.battlefield->scenario();
  archive.Check(match.team == 0 || match.team == 1, "a player's team");
  archive.Check(match.targets.size() == targets, "a match's targets");
  archive.Check(std::cmp_less_equal(std::max(model.sides[0].cap, model.sides[1].cap), slots_),
                "a match's armies");
  archive.Check(
      map.width == battlefield_->scenario().width && map.height == battlefield_->scenario().height,
      "a match's map");
}

std::string Arena::Snapshot() const {
  return WriteSnapshot("arena", [&](Archive& archive) {
    Scenario scenario = battlefield_->scenario();
    ArenaSettings settings = settings_;
    int64_t count = std::ssize(matches_);
    archive(scenario, settings, count);
    for (Match match : matches_) TransferMatch(archive, match);
  });
}

Arena Arena::FromSnapshot(std::string_view snapshot) {
  std::unique_ptr<Arena> arena;
  ReadSnapshot(snapshot, "arena", [&](Archive& archive) {
    Scenario scenario;
    ArenaSettings settings;
    int64_t count = 0;
    archive(scenario, settings, count);
    arena = std::make_unique<Arena>(std::make_shared<const Battlefield>(std::move(scenario)),
                                    std::move(settings), count);
    for (Match& match : arena->matches_) {
      PollInterrupt();
      arena->TransferMatch(archive, match);
    }
  });
  return std::move(*arena);
}

}  // namespace agmen::battle
