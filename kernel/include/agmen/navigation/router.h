#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "agmen/navigation/grid_search.h"

namespace agmen {

/// Many exact routes over one grid, far quicker than FindRoute after a few milliseconds of set-up
/// on first use. Every answer is a pure function of the grid, and any thread may ask.
class Router {
 public:
  explicit Router(GridGraph graph);
  ~Router();
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  const GridGraph& graph() const { return graph_; }
  /// Does the set-up now, in parallel.
  void Prepare() const;

  /// In constant time. Connected cells share a number, from 0 for the largest region; -1 stands
  /// for a blocked cell and for cell -1.
  int32_t Region(int32_t cell) const;
  /// The same for every cell.
  void FillRegions(std::span<int32_t> regions) const;

  /// As FindRoute, with `work` in units of roughly 10 ns.
  SearchResult Route(int32_t start, int32_t goal, std::vector<int32_t>& cells) const;
  /// Only the ends and the cells where the route may turn; the straight lines between them are
  /// free. It may cost up to `slack` times the cheapest more, which speeds up the search.
  SearchResult Turns(int32_t start, int32_t goal, double slack, std::vector<int32_t>& turns) const;

 private:
  struct Indexes;

  GridGraph graph_;
  std::unique_ptr<Indexes> indexes_;
};

}  // namespace agmen
