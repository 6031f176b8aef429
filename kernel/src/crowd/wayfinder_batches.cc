// Sending many agents at once, which is when those with the same goal get a field to share.
#include <algorithm>
#include <bit>

#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "agmen/core/random.h"
#include "crowd/wayfinder.h"

namespace agmen::crowd {
namespace {

constexpr size_t kMaxFieldCells = size_t{1} << 26;  // Over all fields.
// A field costs about as much to compute as one route for each this many cells.
constexpr size_t kCellsPerRoute = 1024;
constexpr size_t kSmallestFieldGroup = 16;
constexpr float kSettledCoverage = 0.4F;  // The share of the ground that a settled group covers.
constexpr size_t kTaskSize = 4096;
constexpr uint32_t kNoGroup = ~uint32_t{0};

// Tells most keys that occur once from the rest, in a table small enough to stay in cache.
class RepeatFilter {
 public:
  explicit RepeatFilter(std::span<const uint64_t> keys)
      : words_(std::bit_ceil(keys.size() / 2 + 1)) {
    for (const uint64_t key : keys) {
      Word& word = words_[key & (words_.size() - 1)];
      word.again |= word.seen & BitOf(key);
      word.seen |= BitOf(key);
    }
  }
  bool MayRepeat(uint64_t key) const {
    return (words_[key & (words_.size() - 1)].again & BitOf(key)) != 0;
  }

 private:
  struct Word {
    uint32_t seen = 0;
    uint32_t again = 0;
  };
  static uint32_t BitOf(uint64_t key) { return uint32_t{1} << (key >> 59); }

  std::vector<Word> words_;
};

}  // namespace

// Those in one batch with the same goal.
struct Wayfinder::Group {
  int32_t location;
  Vec2 goal;
  uint32_t size = 0;
  float largest_radius = 0;
  float summed_squared_radii = 0;
  std::optional<uint16_t> field{};
};

// Gives the largest groups a field each, in the place of unused ones once the budget is spent.
void Wayfinder::ProvideFields(std::vector<Group>& groups) {
  const auto cells = [&](int32_t location) {
    return ground(location)->terrain->frame().cell_count();
  };
  std::vector<Group*> wanting;
  for (Group& group : groups) {
    if (group.location < 0 || ground(group.location) == nullptr) continue;
    group.field = FindField(group.location, group.goal, group.largest_radius);
    const size_t worthwhile = std::max(kSmallestFieldGroup, cells(group.location) / kCellsPerRoute);
    if (!group.field && group.size >= worthwhile) wanting.push_back(&group);
  }
  if (wanting.empty()) return;
  std::ranges::stable_sort(wanting, std::greater{}, &Group::size);

  std::array<bool, kMaxFields> used{};
  for (const Body& body : agents_.bodies) used[body.field] |= body.motion == Motion::kByField;
  for (const Group& group : groups) used[group.field.value_or(0)] |= group.field.has_value();
  size_t held = 0;
  for (const SharedField& field : fields_) held += cells(field.location);
  for (Group* group : wanting) {
    size_t slot = fields_.size();
    size_t freed = 0;
    if (slot == kMaxFields || held + cells(group->location) > kMaxFieldCells) {
      slot = std::ranges::find(used, false) - used.begin();
      if (slot >= fields_.size()) return;
      freed = cells(fields_[slot].location);
    }
    if (held - freed + cells(group->location) > kMaxFieldCells) continue;
    held += cells(group->location) - freed;
    fields_.resize(std::max(fields_.size(), slot + 1));
    fields_[slot] = {group->location, group->goal, group->largest_radius, nullptr};
    used[slot] = true;
    group->field = static_cast<uint16_t>(slot);
  }
}

// An agent whose goal is certainly its own is in no group.
std::vector<Wayfinder::Group> Wayfinder::GroupByGoal(std::span<const uint32_t> ranks,
                                                     std::span<const Vec2> goals,
                                                     std::span<uint32_t> group_of) const {
  Buffer<uint64_t> keys(ranks.size());
  ParallelFor(ranks.size(), kTaskSize, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const uint32_t place = roster_.PlaceOf(ranks[i]);
      const int32_t layer = agents_.layers[place];
      keys[i] = RandomBits(layer, std::bit_cast<uint64_t>(goals[i].x),
                           std::bit_cast<uint64_t>(goals[i].y));
      if (layer >= 0 && ground(layer) != nullptr)
        ground(layer)->navigator.Prepare(agents_.presences[place].radius);
    }
  });
  const RepeatFilter filter(keys);
  std::vector<uint32_t> sharing;
  for (uint32_t i = 0; i < keys.size(); ++i) {
    group_of[i] = kNoGroup;
    if (filter.MayRepeat(keys[i])) sharing.push_back(i);
  }

  std::vector<uint32_t> table(std::bit_ceil(2 * sharing.size()), kNoGroup);  // Open-addressed.
  std::vector<Group> groups;
  for (const uint32_t i : sharing) {
    const uint32_t place = roster_.PlaceOf(ranks[i]);
    const int32_t layer = agents_.layers[place];
    for (size_t slot = keys[i];; ++slot) {
      uint32_t& entry = table[slot & (table.size() - 1)];
      if (entry == kNoGroup) {
        entry = static_cast<uint32_t>(groups.size());
        groups.push_back({layer, goals[i]});
      }
      group_of[i] = entry;
      if (groups[entry].goal == goals[i] && groups[entry].location == layer) break;
    }
    Group& group = groups[group_of[i]];
    const float radius = agents_.presences[place].radius;
    ++group.size;
    group.largest_radius = std::max(group.largest_radius, radius);
    group.summed_squared_radii += radius * radius;
  }
  return groups;
}

void Wayfinder::PlanAll(std::span<const uint32_t> ranks, std::span<uint8_t> unplanned,
                        int64_t tick) {
  try {
    ParallelFor(ranks.size(), 64, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        if (unplanned[i] == 0) continue;
        PollInterrupt();
        Plan(roster_.PlaceOf(ranks[i]));
        unplanned[i] = 0;
      }
    });
  } catch (const std::exception&) {
    for (size_t i = 0; i < ranks.size(); ++i) {
      if (unplanned[i] != 0) AwaitRoute(ranks[i], tick);
    }
    throw;
  }
}

void Wayfinder::SendAll(std::span<const uint32_t> ranks, std::span<const Vec2> goals,
                        std::span<const float> arrival_radii, int64_t tick) {
  Buffer<uint32_t> group_of(ranks.size());
  std::vector<Group> groups = GroupByGoal(ranks, goals, group_of);
  ProvideFields(groups);
  ComputeFields();

  Buffer<uint8_t> unplanned(ranks.size());
  ParallelFor(ranks.size(), kTaskSize, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const uint32_t place = roster_.PlaceOf(ranks[i]);
      const float radius = agents_.presences[place].radius;
      const Group* group = group_of[i] == kNoGroup ? nullptr : &groups[group_of[i]];
      Aim(place, goals[i], arrival_radii.empty() ? radius : arrival_radii[i]);
      journeys_[ranks[i]].group_radius = std::sqrt(
          (group != nullptr ? group->summed_squared_radii : radius * radius) / kSettledCoverage);
      const auto field =
          group != nullptr ? group->field : FindField(agents_.layers[place], goals[i], radius);
      unplanned[i] = Join(place, field) ? 0 : 1;
    }
  });
  if (std::ranges::count(unplanned, 1) > 0) PlanAll(ranks, unplanned, tick);
}

}  // namespace agmen::crowd
