#include <array>
#include <utility>

#include "influence/band.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "influence/group.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using influence::Job;
using influence::kSourceChunk;

constexpr size_t kStep = hn::MaxLanes(kDoubles);
constexpr hn::Rebind<int32_t, decltype(kDoubles)> kCells;

struct Located {
  std::array<int32_t, kSourceChunk> x;
  std::array<int32_t, kSourceChunk> y;
  std::array<int32_t, kSourceChunk> group;
};

// Cells out of reach all become the first such cell, which keeps them within 32 bits.
HWY_INLINE auto CellsOf(Doubles coordinate, double origin, int32_t size, const Job& job) {
  const Doubles cells =
      (coordinate - hn::Set(kDoubles, origin)) / hn::Set(kDoubles, job.frame.cell_size);
  const Doubles low = hn::Set(kDoubles, -job.reach - 1);
  const Doubles high = hn::Set(kDoubles, size + job.reach);
  return hn::DemoteTo(kCells, hn::Floor(hn::Min(hn::Max(cells, low), high)));
}

HWY_INLINE auto InReach(hn::Vec<decltype(kCells)> cell, int32_t size, int32_t reach) {
  return hn::And(cell > hn::Set(kCells, -reach - 1), cell < hn::Set(kCells, size + reach));
}

bool Locate(const Job& job, std::span<const Vec2> positions, Located& HWY_RESTRICT located) {
  const GridFrame& frame = job.frame;
  std::array<Vec2, kStep> tail{};
  std::ranges::copy(positions.last(positions.size() % kStep), tail.begin());
  for (size_t i = 0; i < positions.size(); i += kStep) {
    Doubles x;
    Doubles y;
    hn::LoadInterleaved2(kDoubles, i + kStep <= positions.size() ? &positions[i].x : &tail[0].x, x,
                         y);
    if (!hn::AllTrue(kDoubles, hn::And(hn::IsFinite(x), hn::IsFinite(y)))) return false;
    const auto column = CellsOf(x, frame.origin.x, frame.width, job);
    const auto row = CellsOf(y, frame.origin.y, frame.height, job);
    const auto nearest_row =
        hn::Min(hn::Max(row, hn::Zero(kCells)), hn::Set(kCells, frame.height - 1));
    const auto reaches =
        hn::And(InReach(column, frame.width, job.reach), InReach(row, frame.height, job.reach));
    hn::StoreU(column, kCells, &located.x[i]);
    hn::StoreU(row, kCells, &located.y[i]);
    hn::StoreU(hn::IfThenElse(reaches, hn::ShiftRightSame(nearest_row, job.group_shift),
                              hn::Set(kCells, job.groups)),
               kCells, &located.group[i]);
  }
  return true;
}

bool GroupSources(const Job& job, size_t chunk) {
  static constexpr float kUnitStrength = 1;
  const size_t begin = chunk * kSourceChunk;
  const size_t count = std::min(kSourceChunk, job.input.positions.size() - begin);
  Located located;
  if (!Locate(job, job.input.positions.subspan(begin, count), located)) return false;

  std::array<uint32_t, influence::kMostGroups + 1> next;
  std::fill_n(next.begin(), job.groups + 1, 0);
  for (size_t i = 0; i < count; ++i) ++next[located.group[i]];
  uint32_t total = 0;
  for (int32_t group = 0; group <= job.groups; ++group) {
    job.group_starts[chunk * (job.groups + 1) + group] = static_cast<uint16_t>(total);
    total += std::exchange(next[group], total);
  }

  const float* strengths =
      job.input.strengths.empty() ? &kUnitStrength : job.input.strengths.data();
  const size_t strength_step = job.input.strengths.size() > 1 ? 1 : 0;
  influence::Source* const sources = job.sources + begin;
  bool finite = true;
  for (size_t i = 0; i < count; ++i) {
    const float strength = strengths[(begin + i) * strength_step];
    finite &= std::isfinite(strength);
    sources[next[located.group[i]]++] = {located.x[i], located.y[i], strength,
                                         static_cast<uint32_t>(begin + i)};
  }
  return finite;
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(GroupSources);

bool influence::GroupSources(const Job& job, size_t chunk) {
  return HWY_DYNAMIC_DISPATCH(GroupSources)(job, chunk);
}

}  // namespace agmen
#endif
