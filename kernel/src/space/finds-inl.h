// Collects one query's neighbours, sorts them and writes its answer.
#if defined(AGMEN_SPACE_FINDS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_SPACE_FINDS_INL_H_
#undef AGMEN_SPACE_FINDS_INL_H_
#else
#define AGMEN_SPACE_FINDS_INL_H_
#endif

#include <array>
#include <bit>
#include <limits>
#include <tuple>
#include <vector>

#include "agmen/core/interrupt.h"
#include "core/masks-inl.h"
#include "space/neighbor_scan.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

class Finds {
 public:
  explicit Finds(const neighbors::Request& request) : request_(request) {}

  Vec2 from() const { return from_; }
  size_t count() const { return count_; }
  int64_t first_id() const {
    return request_.higher_ids_only ? static_cast<int64_t>(query_) + 1 : 0;
  }

  HWY_INLINE void Start(size_t place) {
    from_ = {request_.queries->x[place], request_.queries->y[place]};
    query_ = static_cast<size_t>(request_.queries->id[place]);
    count_ = 0;
  }

  // Answers are in the queries' own order, so each would wait for memory.
  HWY_INLINE void PrefetchAnswers(size_t place, size_t end) const {
    const auto query_at = [&](size_t ahead) {
      return static_cast<int64_t>(request_.queries->id[std::min(place + ahead, end - 1)]);
    };
    if (request_.kind == neighbors::Kind::kList) {
      __builtin_prefetch(request_.offsets + query_at(8));
      __builtin_prefetch(request_.indices + request_.offsets[query_at(4)]);
    } else if (request_.kind == neighbors::Kind::kNearest) {
      __builtin_prefetch(request_.indices + query_at(4) * request_.k);
      __builtin_prefetch(request_.distances + query_at(4) * request_.k);
    }
  }

  // Adds the points of a run that are within a squared distance.
  HWY_INLINE void Scan(const PointColumns& points, Places run, double bound) {
    const bool keep = request_.kind != neighbors::Kind::kCount;
    if (keep && count_ + run.size() > ids_.size()) Grow(2 * (count_ + run.size()));
    // A count includes the query's own point until the end, as whole boxes do.
    const Doubles skipped =
        hn::Set(kDoubles, keep && request_.from_own_points ? static_cast<double>(query_) : -1);
    const Doubles first = hn::Set(kDoubles, static_cast<double>(first_id()));
    double* const squares = squares_.data();
    double* const ids = ids_.data();
    const double* const xs = points.x.data();
    const double* const ys = points.y.data();
    const double* const point_ids = points.id.data();
    const Vec2 from = from_;
    size_t count = count_;
    for (size_t place = run.begin; place < run.end; place += kStep) {
      const Doubles dx = hn::LoadU(kDoubles, xs + place) - hn::Set(kDoubles, from.x);
      const Doubles dy = hn::LoadU(kDoubles, ys + place) - hn::Set(kDoubles, from.y);
      const Doubles id = hn::LoadU(kDoubles, point_ids + place);
      const Doubles squared = dx * dx + dy * dy;
      const auto wanted =
          hn::And(hn::AndNot(id == skipped, id >= first), FirstDoubles(run.end - place));
      const auto found = hn::And(wanted, squared <= hn::Set(kDoubles, bound));
      if (keep) {
        StoreChosen(squared, found, kDoubles, squares + count);
        StoreChosen(id, found, kDoubles, ids + count);
      }
      count += hn::CountTrue(kDoubles, found);
    }
    count_ = count;
  }

  // Drops far points while many more than k are left, since sorting costs their number squared.
  // Each new bound is a guess that takes them to be spread evenly within the last.
  HWY_INLINE void Narrow(double bound) {
    const size_t enough = request_.k + request_.k / 2 + 3;
    while (count_ > 3 * enough / 2) {
      const size_t before = count_;
      double share = static_cast<double>(enough) / static_cast<double>(before);
      while (share < 1 && !KeepWithin(bound * share)) share *= 2;
      if (count_ == before) return;
      bound *= share;
    }
  }

  void CountWhole(Places run) { count_ += run.size(); }

  // Drops all but the k nearest, and returns the (squared distance, id) that a point must now beat.
  std::pair<double, double> Trim() {
    request_.k == 1 ? MoveNearestFirst() : Sort<true>(request_.k);
    count_ = request_.k;
    return {squares_[count_ - 1], ids_[count_ - 1]};
  }

  HWY_INLINE void Answer() {
    if (request_.kind == neighbors::Kind::kCount) {
      const bool counted_itself = request_.from_own_points && !request_.higher_ids_only;
      request_.counts[query_] = static_cast<int32_t>(count_) - static_cast<int32_t>(counted_itself);
    } else if (request_.kind == neighbors::Kind::kList) {
      Sort<false>(count_);
      int32_t* const list = request_.indices + request_.offsets[query_];
      for (size_t i = 0; i < count_; ++i) list[i] = static_cast<int32_t>(ids_[i]);
    } else {
      const size_t k = request_.k;
      const size_t found = std::min(k, count_);
      k == 1 ? MoveNearestFirst() : Sort<true>(found);
      int32_t* const indices = request_.indices + query_ * k;
      double* const distances = request_.distances + query_ * k;
      for (size_t i = 0; i < found; ++i) {
        indices[i] = static_cast<int32_t>(ids_[i]);
        distances[i] = std::sqrt(squares_[i]);
      }
      std::fill(indices + found, indices + k, -1);
      std::fill(distances + found, distances + k, kInfinity);
    }
  }

 private:
  static constexpr size_t kStep = hn::MaxLanes(kDoubles);
  static constexpr hn::RebindToSigned<decltype(kDoubles)> kLongs{};
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  HWY_INLINE static hn::Mask<hn::ScalableTag<double>> FirstDoubles(size_t count) {
    return hn::RebindMask(kDoubles,
                          hn::Iota(kLongs, 0) < hn::Set(kLongs, static_cast<int64_t>(count)));
  }

  void Grow(size_t size) {
    for (Buffer<double>* column : {&squares_, &ids_, &next_squares_, &next_ids_})
      column->resize(size);
  }

  // False, with nothing dropped, if that would leave fewer than k.
  HWY_INLINE bool KeepWithin(double bound) {
    size_t kept = 0;
    for (size_t i = 0; i < count_; i += kStep) {
      const Doubles squared = hn::LoadU(kDoubles, &squares_[i]);
      const auto near = hn::And(FirstDoubles(count_ - i), squared <= hn::Set(kDoubles, bound));
      StoreChosen(hn::LoadU(kDoubles, &ids_[i]), near, kDoubles, next_ids_.data() + kept);
      kept += StoreChosen(squared, near, kDoubles, next_squares_.data() + kept);
    }
    if (kept < request_.k) return false;
    squares_.swap(next_squares_);
    ids_.swap(next_ids_);
    count_ = kept;
    return true;
  }

  // Puts the lowest `wanted` first, in order. Few are placed by counting those below each, which
  // takes no branch.
  template <bool kByDistance>
  HWY_INLINE void Sort(size_t wanted) {
    constexpr size_t kFew = 128;
    if (count_ > kFew) return SortMany(wanted, kByDistance);
    std::array<int64_t, kFew> ranks;
    for (size_t i = 0; i < count_; i += kStep) {
      const Doubles squared = hn::LoadU(kDoubles, &squares_[i]);
      const Doubles id = hn::LoadU(kDoubles, &ids_[i]);
      auto rank = hn::Zero(kLongs);
      for (size_t other = 0; other < count_; ++other) {
        auto before = hn::Set(kDoubles, ids_[other]) < id;
        const Doubles other_squared = hn::Set(kDoubles, squares_[other]);
        if (kByDistance)
          before = hn::Or(other_squared < squared, hn::And(other_squared == squared, before));
        rank = rank - hn::BitCast(kLongs, hn::VecFromMask(kDoubles, before));
      }
      hn::StoreU(rank, kLongs, &ranks[i]);
    }
    for (size_t i = 0; i < count_; ++i) {
      next_squares_[ranks[i]] = squares_[i];
      next_ids_[ranks[i]] = ids_[i];
    }
    squares_.swap(next_squares_);
    ids_.swap(next_ids_);
  }

  HWY_INLINE void MoveNearestFirst() {
    if (count_ == 0) return;
    double least = squares_[0];
    for (size_t i = 1; i < count_; ++i) least = std::min(least, squares_[i]);
    auto id = std::numeric_limits<uint64_t>::max();
    for (size_t i = 0; i < count_; ++i)
      id = std::min(id, std::bit_cast<uint64_t>(ids_[i]) | -uint64_t{squares_[i] != least});
    squares_[0] = least;
    ids_[0] = std::bit_cast<double>(id);
  }

  void SortMany(size_t wanted, bool by_distance) {
    PollInterrupt();
    pairs_.clear();
    for (size_t i = 0; i < count_; ++i) pairs_.emplace_back(by_distance ? squares_[i] : 0, ids_[i]);
    const auto last = pairs_.begin() + static_cast<ptrdiff_t>(wanted);
    std::nth_element(pairs_.begin(), last, pairs_.end());
    std::sort(pairs_.begin(), last);
    for (size_t i = 0; i < wanted; ++i) std::tie(squares_[i], ids_[i]) = pairs_[i];
  }

  const neighbors::Request& request_;
  Vec2 from_{};
  size_t query_ = 0;
  size_t count_ = 0;
  Buffer<double> squares_;
  Buffer<double> ids_;
  Buffer<double> next_squares_;
  Buffer<double> next_ids_;
  std::vector<std::pair<double, double>> pairs_;
};

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
