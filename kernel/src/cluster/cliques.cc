// A cell whose diagonal is under eps is a clique: its core points are one cluster, and one link
// between two cells joins them. So no step needs to see every pair of a crowd.
#include <algorithm>
#include <array>
#include <limits>

#include "agmen/core/interrupt.h"
#include "agmen/space/stretches.h"
#include "cluster/forest.h"
#include "cluster/methods.h"
#include "space/box_tree.h"
#include "space/key_sort.h"

namespace agmen::cluster {
namespace {

constexpr double kSide = 0.7;  // Of eps.
constexpr int64_t kReach = 2;

// The end of the cell at `place`, searching no further than `end`.
uint32_t CellEnd(const CellIndex& index, uint32_t place, uint32_t end) {
  return index.FirstPlaceFrom({0, 0, place, end}, index.columns()[place] + 1);
}

// Calls `visit(cell, runs)` for each cell that starts in a range of places. The runs are the
// places within reach in each row, its own row being the middle one.
template <class Visit>
void ForEachCell(const CellIndex& index, size_t begin, size_t end, const Visit& visit) {
  const auto strips = index.strips();
  const auto columns = index.columns();
  for (size_t number = index.StripAt(begin); number < strips.size() && strips[number].begin < end;
       ++number) {
    const CellIndex::Strip& strip = strips[number];
    auto place = std::max(strip.begin, static_cast<uint32_t>(begin));
    if (place > strip.begin) place = CellEnd(index, place - 1, strip.end);
    if (place == strip.end) continue;
    std::array<StripWindow, 2 * kReach + 1> windows;
    for (size_t other = number - std::min<size_t>(number, kReach);
         other < std::min<size_t>(strips.size(), number + kReach + 1); ++other) {
      const int64_t rows = strips[other].row - strip.row;
      if (std::abs(rows) <= kReach)
        windows[rows + kReach] = StripWindow(index, strips[other], columns[place] - kReach);
    }
    while (place < std::min<size_t>(strip.end, end)) {
      std::array<Places, 2 * kReach + 1> runs;
      for (size_t i = 0; i < runs.size(); ++i)
        runs[i] = windows[i].SlideTo(columns[place] - kReach, columns[place] + kReach);
      const Places cell{place, CellEnd(index, place, runs[kReach].end)};
      visit(cell, runs);
      place = cell.end;
    }
  }
}

int64_t CountNear(std::span<const Vec2> others, Vec2 point, double squared_eps) {
  return std::ranges::count_if(
      others, [=](Vec2 other) { return SquaredLength(other - point) <= squared_eps; });
}

std::span<const Vec2> PointsAt(const Job& job, Places places) {
  return {job.sorted.points.data() + places.begin, places.size()};
}

void GatherPoints(const Job& job, size_t begin, size_t end) {
  const uint32_t* const order = job.sorted.index.order().data();
  for (size_t place = begin; place < end; ++place)
    job.sorted.points[place] = job.input[order[place]];
}

// The core points of a cell are one set.
void MarkCores(const Job& job, size_t begin, size_t end) {
  constexpr uint32_t kNoPoint = std::numeric_limits<uint32_t>::max();
  auto set = static_cast<uint32_t>(begin + 1);
  ForEachCell(job.sorted.index, begin, end, [&](Places cell, const auto& runs) {
    uint32_t first = kNoPoint;
    for (uint32_t place = cell.begin; place < cell.end; ++place) {
      if (place % 256 == 0) PollInterrupt();
      int64_t neighbors = cell.size() >= job.min_samples ? cell.size() : 0;
      for (const size_t row : {2, 1, 3, 0, 4}) {
        if (neighbors >= job.min_samples) break;
        neighbors +=
            CountNear(PointsAt(job, runs[row]), job.sorted.points[place], job.squared_eps());
      }
      const bool core = neighbors >= job.min_samples;
      job.sorted.set_of[place] = core ? set : 0;
      first = std::min(first, core ? job.sorted.index.order()[place] : kNoPoint);
    }
    if (first == kNoPoint) return;
    job.sorted.parents[set] = set;
    job.sorted.firsts[set++] = first;
  });
  job.ChunkAt(begin).sets_end = set;
}

PointBox BoxOf(std::span<const Vec2> points) {
  PointBox box{points[0], points[0]};
  for (const Vec2 point : points) box.Add(point);
  return box;
}

// Moves the points that may be neighbours of any of `others` to the front, and returns them.
std::span<Vec2> KeepNear(std::span<Vec2> points, std::span<const Vec2> others, double squared_eps) {
  if (others.empty()) return {};
  const PointBox box = BoxOf(others);
  const auto near = [&](Vec2 point) { return box.Nearest(point) <= squared_eps; };
  return {points.begin(), std::partition(points.begin(), points.end(), near)};
}

// Whether any pair from two sets are neighbours, by halving the larger set. It reorders both.
bool AnyNeighbors(std::span<Vec2> a, std::span<Vec2> b, double squared_eps) {
  constexpr size_t kFew = 8;
  a = KeepNear(a, b, squared_eps);
  b = KeepNear(b, a, squared_eps);
  if (a.size() < b.size()) std::swap(a, b);
  const auto has_neighbor = [&](Vec2 point) { return CountNear(a, point, squared_eps) > 0; };
  if (b.size() <= kFew) return std::ranges::any_of(b, has_neighbor);
  if (has_neighbor(b[0])) return true;
  const auto axis = BoxOf(a).LongerAxis();
  const size_t half = a.size() / 2;
  std::ranges::nth_element(a, a.begin() + static_cast<ptrdiff_t>(half), {}, axis);
  return AnyNeighbors(a.first(half), b, squared_eps) ||
         AnyNeighbors(a.subspan(half), b, squared_eps);
}

// The cell from its first core point on; empty if it has none.
Places FromFirstCore(const Job& job, Places cell) {
  while (cell.begin < cell.end && job.sorted.set_of[cell.begin] == 0) ++cell.begin;
  return cell;
}

std::span<Vec2> CopyCores(const Job& job, Places cell, Buffer<Vec2>& scratch) {
  const std::span<Vec2> cores = Room(scratch, cell.size());
  size_t count = 0;
  for (uint32_t place = cell.begin; place < cell.end; ++place) {
    cores[count] = job.sorted.points[place];
    count += static_cast<size_t>(job.sorted.set_of[place] != 0);
  }
  return cores.first(count);
}

// Calls `visit` with each cell of a run that has a core point, from that point on.
template <class Visit>
void ForEachCoreCell(const Job& job, Places run, const Visit& visit) {
  while (run.begin < run.end) {
    const Places cell =
        FromFirstCore(job, {run.begin, CellEnd(job.sorted.index, run.begin, run.end)});
    if (cell.size() > 0) visit(cell);
    run.begin = cell.end;
  }
}

void LinkCores(const Job& job, size_t begin, size_t end) {
  thread_local Buffer<Vec2> own_scratch;
  thread_local Buffer<Vec2> other_scratch;
  const Forest forest(job.sorted);
  ForEachCell(job.sorted.index, begin, end, [&](Places whole, const auto& runs) {
    const Places cell = FromFirstCore(job, whole);
    if (cell.size() == 0) return;
    uint32_t root = forest.RootOf(job.sorted.set_of[cell.begin]);
    const std::span<Vec2> cores = CopyCores(job, cell, own_scratch);
    for (const Places run : {Places{runs[kReach].begin, whole.begin}, runs[1], runs[0]}) {
      ForEachCoreCell(job, run, [&](Places other) {
        const uint32_t other_root = forest.RootOf(job.sorted.set_of[other.begin]);
        if (other_root != root &&
            AnyNeighbors(cores, CopyCores(job, other, other_scratch), job.squared_eps())) {
          root = forest.Join(root, other_root);
        }
      });
    }
  });
}

void JoinCores(const Job& job) {
  job.sorted.points.resize(job.input.size());
  job.ForEachChunk(GatherPoints);
  job.ForEachChunk(MarkCores);
  job.ForEachChunk(LinkCores);
}

void LabelPoints(const Job& job, size_t begin, size_t end, int32_t* input_labels) {
  const ClusterFinder::Sorted& sorted = job.sorted;
  // As unsigned numbers, labels are all below noise.
  const auto lowest_label_near = [&](Vec2 point, const auto& runs) {
    auto lowest = static_cast<uint32_t>(kNoise);
    for (const Places run : runs) {
      for (uint32_t other = run.begin; other < run.end; ++other) {
        const bool near = SquaredLength(sorted.points[other] - point) <= job.squared_eps();
        lowest =
            std::min(lowest, static_cast<uint32_t>(sorted.labels[near ? sorted.set_of[other] : 0]));
      }
    }
    return static_cast<int32_t>(lowest);
  };
  ForEachCell(sorted.index, begin, end, [&](Places cell, const auto& runs) {
    for (uint32_t place = cell.begin; place < cell.end; ++place) {
      if (place % 256 == 0) PollInterrupt();
      const uint32_t set = sorted.set_of[place];
      input_labels[sorted.index.order()[place]] =
          set != 0 ? sorted.labels[set] : lowest_label_near(sorted.points[place], runs);
    }
  });
}

}  // namespace

const Method kByCliques{kSide, kSide, JoinCores, LabelPoints};

}  // namespace agmen::cluster
