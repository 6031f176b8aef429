#include "agmen/space/walls.h"

#include <numeric>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"

namespace agmen {
namespace {

// A disc that has sunk into a wall by less than this share of its radius counts as touching it.
constexpr double kContactTolerance = 1e-3;

double SquaredDistanceToLine(Vec2 point, Vec2 from, Vec2 step) {
  const double squared_length = SquaredLength(step);
  const double along = std::clamp(Dot(point - from, step), 0.0, squared_length);
  return SquaredLength(point - from - (along > 0 ? step * (along / squared_length) : Vec2{}));
}

}  // namespace

Vec2 Walls::Piece::OffsetTo(Vec2 point) const {
  const Vec2 offset = point - from;
  return offset - along * std::clamp(Dot(offset, along), 0.0, length);
}

std::optional<double> Walls::Piece::Crossing(Vec2 start, Vec2 step) const {
  constexpr double kSeam = 1e-9;  // Nothing slips between two pieces that share a corner.
  const Vec2 offset = start - from;
  const double height = Cross(along, offset);
  const double descent = -Cross(along, step);
  if (descent <= 0 || height < -kSeam || height > descent) return std::nullopt;
  const double share = std::max(height, 0.0) / descent;
  const double at = Dot(offset + step * share, along);
  if (at < -kSeam || at > length + kSeam) return std::nullopt;
  return share;
}

// Visits, until `visit` returns true, the buckets that hold a point within `margin` of a line.
template <class Visit>
void Walls::ForEachBucket(Vec2 from, Vec2 to, double margin, const Visit& visit) const {
  if (from.y > to.y) std::swap(from, to);
  const double size = 1 / buckets_per_unit_;
  const int32_t first_row = RowOf(from.y - margin);
  const int32_t last_row = RowOf(to.y + margin);
  const bool level = to.y - from.y < size * 1e-6;
  const double slope = level ? 0 : (to.x - from.x) / (to.y - from.y);
  const auto x_at = [&](double y) {
    return from.x + slope * (std::clamp(y, from.y, to.y) - from.y);
  };
  for (int32_t row = first_row; row <= last_row; ++row) {
    const double bottom = origin_.y + row * size;
    const double enters = row == first_row || level ? from.x : x_at(bottom - margin);
    const double leaves = row == last_row || level ? to.x : x_at(bottom + size + margin);
    const int32_t last_column = ColumnOf(std::max(enters, leaves) + margin);
    for (int32_t column = ColumnOf(std::min(enters, leaves) - margin); column <= last_column;
         ++column) {
      if (visit(static_cast<size_t>(row) * columns_ + column)) return;
    }
  }
}

// Whether `test` holds for a piece that may be within `radius` of a line. Pieces may come twice.
template <class Test>
bool Walls::AnyPiece(Vec2 from, Vec2 to, double radius, const Test& test) const {
  const auto any_of = [&](std::span<const uint32_t> list) {
    return std::ranges::any_of(list, [&](uint32_t piece) { return test(pieces_[piece]); });
  };
  const double spare = reach_ - radius;
  if (spare >= 0 && SquaredLength(to - from) <= spare * spare) return any_of(Listed(from));
  bool found = false;
  ForEachBucket(from, to, std::max(-spare, 0.0),
                [&](size_t bucket) { return found = any_of(Listed(bucket)); });
  return found;
}

Walls::Walls(const Terrain& terrain, double reach)
    : reach_(reach), origin_(terrain.frame().origin) {
  RequirePositive(reach, "reach");
  const GridFrame& frame = terrain.frame();
  const double cells_per_bucket = std::max(1.0, std::floor(reach / frame.cell_size));
  buckets_per_unit_ = 1 / (cells_per_bucket * frame.cell_size);
  columns_ = static_cast<int32_t>(std::ceil(frame.width / cells_per_bucket));
  rows_ = static_cast<int32_t>(std::ceil(frame.height / cells_per_bucket));

  const auto& segments = terrain.WallSegments();
  pieces_.reserve(segments.size());
  for (const Segment& segment : segments) {
    const Vec2 span = segment.to - segment.from;
    if (span != Vec2{}) pieces_.push_back({segment.from, Normalized(span), Length(span)});
  }
  const auto for_each_entry = [&](const auto& visit) {
    for (uint32_t index = 0; index < pieces_.size(); ++index) {
      if (index % 65536 == 65535) PollInterrupt();
      const Piece& piece = pieces_[index];
      ForEachBucket(piece.from, piece.from + piece.along * piece.length, reach_,
                    [&](size_t bucket) {
                      visit(bucket, index);
                      return false;
                    });
    }
  };
  list_begin_.assign(static_cast<size_t>(rows_) * columns_ + 1, 0);
  for_each_entry([&](size_t bucket, uint32_t /*piece*/) { ++list_begin_[bucket]; });
  std::partial_sum(list_begin_.begin(), list_begin_.end(), list_begin_.begin());
  listed_.resize(list_begin_.back());
  any_listed_.resize(list_begin_.size() / 64 + 1);
  for_each_entry([&](size_t bucket, uint32_t piece) {
    listed_[--list_begin_[bucket]] = piece;
    any_listed_[bucket / 64] |= uint64_t{1} << bucket % 64;
  });
}

bool Walls::IsClear(Vec2 center, double radius) const {
  return !AnyPiece(center, center, radius, [&](const Piece& piece) {
    return SquaredLength(piece.OffsetTo(center)) < radius * radius;
  });
}

bool Walls::IsLineClear(Vec2 from, Vec2 to, double radius) const {
  const Vec2 step = to - from;
  const double limit = radius * radius;
  return !AnyPiece(from, to, radius, [&](const Piece& piece) {
    const double first = Cross(piece.along, from - piece.from);
    const double last = Cross(piece.along, to - piece.from);
    if (std::min(first, last) > radius || std::max(first, last) < -radius) return false;
    return piece.Crossing(from, step) || SquaredLength(piece.OffsetTo(from)) < limit ||
           SquaredLength(piece.OffsetTo(to)) < limit ||
           SquaredDistanceToLine(piece.from, from, step) < limit ||
           SquaredDistanceToLine(piece.from + piece.along * piece.length, from, step) < limit;
  });
}

std::optional<Walls::Hit> Walls::Raycast(Vec2 from, Vec2 to) const {
  std::optional<Hit> hit;
  double nearest = 2;
  AnyPiece(from, to, 0, [&](const Piece& piece) {
    if (const auto share = piece.Crossing(from, to - from); share && *share < nearest) {
      nearest = *share;
      hit = Hit{from + (to - from) * nearest, LeftOf(piece.along)};
    }
    return false;
  });
  return hit;
}

// Loops without a branch, so that their cache misses overlap.
size_t Walls::SelectNear(std::span<const Vec2> points, uint32_t* near) const {
  size_t count = 0;
  for (uint32_t i = 0; i < points.size(); ++i) {
    near[count] = i;
    count += MayBeNear(points[i]) ? 1 : 0;
  }
  for (const uint32_t i : std::span(near, count)) __builtin_prefetch(Listed(points[i]).data());
  return count;
}

size_t Walls::Nearest(Vec2 point, std::span<Contact> contacts) const {
  size_t count = 0;
  for (const uint32_t index : Listed(point)) {
    const Piece& piece = pieces_[index];
    const Vec2 offset = piece.OffsetTo(point);
    const double squared = SquaredLength(offset);
    // The far side of a wall is hidden by its near side.
    if (squared >= reach_ * reach_ || Cross(piece.along, offset) < 0) continue;
    const auto distance = std::sqrt(static_cast<float>(squared));
    const Contact contact{
        distance > 1e-9F ? ToFloat(offset) / distance : ToFloat(LeftOf(piece.along)), distance};
    const auto same_corner = [&](const Contact& other) {
      return Dot(other.away, contact.away) > 0.9999F && other.distance <= distance * 1.0001F;
    };
    if (std::ranges::any_of(contacts.first(count), same_corner)) continue;
    size_t place = count;
    count = std::min(count + 1, contacts.size());
    for (; place > 0 && contacts[place - 1].distance > distance; --place) {
      if (place < count) contacts[place] = contacts[place - 1];
    }
    if (place < count) contacts[place] = contact;
  }
  return count;
}

// One short step. The result is checked, not trusted: a push that crosses a wall or ends deeper
// in one, as in a gap narrower than the disc, is dropped.
Vec2 Walls::Slide(Vec2 from, Vec2 step, double radius) const {
  constexpr int kPasses = 4;
  const double touching = radius * (1 - kContactTolerance);
  Vec2 to = from + step;
  for (int pass = 0; pass < kPasses; ++pass) {
    bool pushed = false;
    AnyPiece(to, to, radius, [&](const Piece& piece) {
      const Vec2 offset = piece.OffsetTo(to);
      if (SquaredLength(offset) >= touching * touching || Cross(piece.along, offset) < 0)
        return false;
      const double distance = Length(offset);
      to += (distance > 0 ? offset / distance : LeftOf(piece.along)) * (radius - distance);
      pushed = true;
      return false;
    });
    if (!pushed) break;
  }
  double before = touching * touching;
  double after = before;
  const bool crosses = AnyPiece(from, to, radius, [&](const Piece& piece) {
    before = std::min(before, SquaredLength(piece.OffsetTo(from)));
    after = std::min(after, SquaredLength(piece.OffsetTo(to)));
    return piece.Crossing(from, to - from).has_value();
  });
  return crosses || after < before * (1 - 1e-9) ? from : to;
}

Vec2 Walls::Move(Vec2 from, Vec2 step, double radius) const {
  constexpr double kMaxSubsteps = 64;
  const double length = Length(step);
  if (IsClear(from, radius + length)) return from + step;
  const double substeps =
      length < radius * kMaxSubsteps / 2 ? std::floor(2 * length / radius) + 1 : kMaxSubsteps;
  for (int done = 0; done < substeps; ++done) from = Slide(from, step / substeps, radius);
  return from;
}

}  // namespace agmen
