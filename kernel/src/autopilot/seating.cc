#include "autopilot/seating.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agmen/core/error.h"
#include "agmen/core/math.h"

namespace agmen::autopilot {
namespace {

Spot InFrontOf(const Seat& seat, double distance) {
  return {seat.spot.location, seat.spot.point + UnitVector(seat.heading) * distance};
}

}  // namespace

SeatId Seating::Add(std::span<const Seat> seats) {
  for (const Seat& seat : seats) {
    Require(std::isfinite(seat.heading), "a seat's heading must be finite");
    atlas_.RequireWalkable(seat.spot, "the seat");
    atlas_.RequireWalkable(InFrontOf(seat, approach_), "the point in front of a seat");
  }
  const auto first = static_cast<SeatId>(seats_.size());
  seats_.insert(seats_.end(), seats.begin(), seats.end());
  holders_.resize(seats_.size(), kNone);
  return first;
}

Spot Seating::Approach(SeatId seat) const { return InFrontOf(seats_[seat], approach_); }

void Seating::SetHolder(SeatId seat, CharacterId holder) {
  holders_[seat] = holder;
  UpdateSlot(seat);
}

void Seating::SetUsable(SeatId seat, bool usable) {
  seats_[seat].usable = usable;
  UpdateSlot(seat);
}

void Seating::UpdateSlot(SeatId seat) {
  if (seat >= std::ssize(slot_of_)) return;
  Row& row = rows_[seats_[seat].spot.location];
  const bool was_free = std::exchange(row.slots[slot_of_[seat]].free, IsFree(seat));
  row.free += int{IsFree(seat)} - int{was_free};
}

SeatId Seating::FindNearest(Spot from, double reach, FunctionRef<bool(SeatId)> accept) const {
  constexpr int kSeatsTried = 8;
  using Rank = std::pair<double, SeatId>;  // Squared distance, then id.
  const Row& row = rows_[from.location];
  const auto middle = std::ranges::partition_point(
      row.slots, [&](const Slot& slot) { return slot.approach.x < from.point.x; });
  Rank refused{-1, kNone};
  for (int tried = 0; tried < kSeatsTried && tried < row.free; ++tried) {
    Rank best{reach * reach, static_cast<SeatId>(seats_.size())};
    const auto sweep = [&](auto slot, const auto& end) {
      for (; slot != end; ++slot) {
        const Vec2 offset = slot->approach - from.point;
        if (offset.x * offset.x > best.first) break;
        const Rank rank{SquaredLength(offset), slot->seat};
        if (rank.first <= best.first && slot->free && rank < best && rank > refused) best = rank;
      }
    };
    sweep(middle, row.slots.end());
    sweep(std::make_reverse_iterator(middle), row.slots.rend());
    if (!Has(best.second)) break;
    if (accept(best.second)) return best.second;
    refused = best;
  }
  return kNone;
}

void Seating::Refresh() {
  if (slot_of_.size() == seats_.size() && rows_.size() == atlas_.size()) return;
  rows_.assign(atlas_.size(), {});
  slot_of_.resize(seats_.size());
  for (SeatId seat = 0; Has(seat); ++seat) {
    Row& row = rows_[seats_[seat].spot.location];
    row.slots.push_back({Approach(seat).point, seat, IsFree(seat)});
    row.free += IsFree(seat);
  }
  for (Row& row : rows_) {
    std::ranges::stable_sort(row.slots, {}, [](const Slot& slot) { return slot.approach.x; });
    for (uint32_t i = 0; i < row.slots.size(); ++i) slot_of_[row.slots[i].seat] = i;
  }
}

void Seating::Transfer(Archive& archive) {
  archive(seats_);
  if (!archive.reading()) return;
  for (const Seat& seat : seats_) {
    archive.Check(atlas_.Has(seat.spot.location) && std::isfinite(seat.heading), "a seat");
    RequireFinite(seat.spot.point, "a seat");
  }
  holders_.assign(seats_.size(), kNone);
}

}  // namespace agmen::autopilot
