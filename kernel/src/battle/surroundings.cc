#include "battle/surroundings.h"

#include <bit>
#include <limits>

#include "agmen/core/parallel.h"
#include "agmen/space/stretches.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "battle/surroundings.cc"
#include "core/simd.h"
// After simd.h, which sets up the target.
#include "core/masks-inl.h"
#include "core/smallest_keys-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using battle::kNeighbors;
using battle::Surroundings;

constexpr int32_t kNoKey = std::numeric_limits<int32_t>::max();

/// What each lane has found of one team. A key is a squared distance in fixed point above a place.
struct Findings {
  HWY_INLINE Findings() : nearest(SplatInt(kNoKey)), presence(Splat(0)) {}
  HWY_INLINE void Add(Ints key, Floats weight) {
    nearest.Insert(key);
    presence += weight;
  }

  SmallestKeys<kNeighbors> nearest;
  Floats presence;
};

template <class Vector, class T>
HWY_INLINE void StoreAt(Places own, Vector values, Buffer<T>& column) {
  const hn::ScalableTag<T> tag;
  if (own.size() == kLanes) return hn::StoreU(values, tag, &column[own.begin]);
  std::array<T, kMaxLanes> lanes;
  hn::StoreU(values, tag, lanes.data());
  std::copy_n(lanes.begin(), own.size(), &column[own.begin]);
}

void SurveyStretch(Surroundings& all, float radius, Places own, std::span<const Places> runs) {
  const int place_bits = static_cast<int>(std::bit_width(all.members.size()));
  const Floats squared_radius = Splat(radius * radius);
  const Floats key_scale = Splat(static_cast<float>(1 << (30 - place_bits))) / squared_radius;
  const Vec2s here{hn::LoadU(kFloats, &all.xs[own.begin]), hn::LoadU(kFloats, &all.ys[own.begin])};
  const Ints places = CountingFrom(own.begin);

  Findings first;
  Findings second;

  for (const Places run : runs) {
    for (uint32_t other = run.begin; other < run.end; ++other) {
      const Ints place = SplatInt(static_cast<int32_t>(other));
      const Floats squared =
          SquaredLength(here - Vec2s{Splat(all.xs[other]), Splat(all.ys[other])});
      const FloatMask near =
          hn::AndNot(hn::RebindMask(kFloats, places == place), squared <= squared_radius);
      if (!Any(near)) continue;
      const Ints rank = hn::ConvertTo(kInts, hn::IfThenElseZero(near, squared * key_scale));
      const Ints key =
          hn::IfThenElse(hn::RebindMask(kInts, near),
                         hn::Or(hn::ShiftLeftSame(rank, place_bits), place), SplatInt(kNoKey));
      const Floats weight = hn::IfThenElseZero(near, Splat(2) / (Splat(1) + hn::Sqrt(squared)));
      if (all.members[other].team == 0) {
        first.Add(key, weight);
      } else {
        second.Add(key, weight);
      }
    }
  }

  const std::array<Findings, battle::kTeams> findings{first, second};
  for (int team = 0; team < battle::kTeams; ++team) {
    for (size_t rank = 0; rank < kNeighbors; ++rank) {
      const Ints key = findings[team].nearest.keys[rank];
      const Ints place = hn::IfThenElse(key == SplatInt(kNoKey), SplatInt(battle::kNoUnit),
                                        hn::And(key, SplatInt((1 << place_bits) - 1)));
      StoreAt(own, place, all.nearest[team][rank]);
    }
    StoreAt(own, findings[team].presence, all.presence[team]);
  }
}

}  // namespace

void SurveyAllPairs(Surroundings& all, float radius) {
  const Places everyone{0, static_cast<uint32_t>(all.members.size())};
  for (uint32_t begin = 0; begin < everyone.end; begin += kLanes) {
    const Places own{begin, std::min<uint32_t>(begin + kLanes, everyone.end)};
    SurveyStretch(all, radius, own, {&everyone, 1});
  }
}

void SurveyIndexed(Surroundings& all, float radius, const CellIndex& index, int64_t reach,
                   size_t begin, size_t end) {
  for (StretchWalk walk(index, begin, end, {kLanes, reach}); walk.Next();) {
    SurveyStretch(all, radius, walk.own(), walk.runs());
  }
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {
HWY_EXPORT(SurveyAllPairs);
HWY_EXPORT(SurveyIndexed);

namespace battle {
namespace {

constexpr size_t kMostWithoutIndex = 128;
constexpr int64_t kColumnsPerRadius = 4;
constexpr size_t kUnitsPerTask = 512;

}  // namespace

void Surroundings::Survey(const Battle& battle) {
  const Model& model = battle.model();
  members.clear();
  points_.clear();
  for (int team = 0; team < kTeams; ++team) {
    const Army& army = battle.army(team);
    for (const int32_t slot : army.living) {
      const Vec2 offset = army.units[slot].position - model.extent / 2.0;
      members.push_back({team, slot});
      points_.push_back(team == 0 ? offset : -offset);
    }
  }
  const size_t count = members.size();
  const bool indexed = count > kMostWithoutIndex;
  const auto radius = static_cast<float>(ViewRadius(model));
  if (indexed) Sort(radius);

  xs.resize(count);
  ys.resize(count);
  for (size_t place = 0; place < count; ++place) {
    const Vec2f point = ToFloat(points_[indexed ? index_.order()[place] : place]);
    xs[place] = point.x;
    ys[place] = point.y;
  }
  for (int team = 0; team < kTeams; ++team) {
    for (Buffer<int32_t>& column : nearest[team]) column.resize(count);
    presence[team].resize(count);
  }

  if (!indexed) return HWY_DYNAMIC_DISPATCH(SurveyAllPairs)(*this, radius);
  ParallelFor(count, kUnitsPerTask, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(SurveyIndexed)(*this, radius, index_, kColumnsPerRadius, begin, end);
  });
}

void Surroundings::Sort(double radius) {
  const double reach = radius + 0.25;  // Beyond any rounding of the float32 columns.
  index_.Build(points_, {reach, reach / kColumnsPerRadius});
  unsorted_ = members;
  for (size_t place = 0; place < members.size(); ++place) {
    members[place] = unsorted_[index_.order()[place]];
  }
}

}  // namespace battle
}  // namespace agmen
#endif
