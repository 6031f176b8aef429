#pragma once

#include <cstdint>
#include <vector>

#include "agmen/navigation/router.h"

namespace agmen {

/// Where the centre of a body `span` cells across can be: a grid like the terrain's, closed near
/// the walls. For an even span on square walls its cells are centred on the terrain's corners, so
/// that the body fits a door exactly `span` cells wide.
class BodyGrid {
 public:
  static constexpr int kNoEscape = 8;

  BodyGrid(const Terrain& terrain, int span);

  int span() const { return span_; }
  const Router& router() const { return router_; }
  const GridGraph& graph() const { return router_.graph(); }

  /// The open cell where routes from or to a point begin or end, or -1.
  int32_t Anchor(Vec2 point) const;
  /// For a closed cell, the step towards the nearest open one, or kNoEscape.
  int Escape(int32_t cell) const { return escapes_.empty() ? kNoEscape : escapes_[cell] & 15; }

 private:
  /// Marks a cell on a wall, which a point on either side may fall in.
  static constexpr uint8_t kOnWall = 16;

  BodyGrid(const Terrain& terrain, int span, const GridFrame& frame,
           const std::vector<uint8_t>& clearance);
  void FindEscapes(const std::vector<uint8_t>& clearance);
  int32_t NearestCorner(Vec2 point) const;

  const Terrain& terrain_;
  int span_;
  Router router_;
  std::vector<uint8_t> escapes_;
};

}  // namespace agmen
