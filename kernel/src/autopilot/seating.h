#pragma once

#include <span>
#include <vector>

#include "agmen/core/function_ref.h"
#include "autopilot/atlas.h"

namespace agmen::autopilot {

/// The seats, who holds them, and the search for a free one.
class Seating {
 public:
  Seating(const Atlas& atlas, const double& approach) : atlas_(atlas), approach_(approach) {}

  SeatId Add(std::span<const Seat> seats);
  bool Has(int64_t seat) const { return seat >= 0 && seat < std::ssize(seats_); }
  std::span<const Seat> seats() const { return seats_; }
  Spot Approach(SeatId seat) const;
  CharacterId holder(SeatId seat) const { return holders_[seat]; }
  bool IsFree(SeatId seat) const { return seats_[seat].usable && holders_[seat] == kNone; }
  void SetHolder(SeatId seat, CharacterId holder);
  void SetUsable(SeatId seat, bool usable);

  /// The first that `accept` takes of the eight nearest free seats, or kNone. Distances are to the
  /// approach points, and at most `reach`.
  SeatId FindNearest(Spot from, double reach, FunctionRef<bool(SeatId)> accept) const;
  /// Must follow Add before the next search.
  void Refresh();

  /// Holders are not stored: each character stores its seat.
  void Transfer(Archive& archive);

 private:
  struct Slot {
    Vec2 approach;
    SeatId seat;
    bool free;
  };
  /// One location's seats from west to east.
  struct Row {
    std::vector<Slot> slots;
    int64_t free = 0;
  };

  void UpdateSlot(SeatId seat);

  const Atlas& atlas_;
  const double& approach_;
  std::vector<Seat> seats_;
  std::vector<CharacterId> holders_;
  std::vector<Row> rows_;
  std::vector<uint32_t> slot_of_;
};

}  // namespace agmen::autopilot
