#pragma once

#include <cstdint>
#include <span>

#include "agmen/space/cell_index.h"
#include "space/box_tree.h"

namespace agmen::neighbors {

/// Columns in one strip's height, which is at least the distance that queries look at first.
inline constexpr int64_t kReach = 4;

enum class Kind : uint8_t { kCount, kList, kNearest };

/// One question, asked from many places, and where the answers go.
struct Request {
  Kind kind;
  double radius;
  size_t k = 0;
  bool higher_ids_only = false;  // Than the query, which is one of the points.
  int32_t* counts = nullptr;
  const int64_t* offsets = nullptr;
  int32_t* indices = nullptr;
  double* distances = nullptr;

  bool from_own_points = false;
  const CellIndex* query_index = nullptr;
  const PointColumns* queries = nullptr;  // In the order of query_index.
  uint8_t* left_over = nullptr;           // By place: 1 where the cells gave no answer.
};

/// Answers a range of query places, except those that would take too many candidates.
void AnswerFromCells(const Request& request, const CellIndex& index, const PointColumns& points,
                     size_t begin, size_t end);

/// Answers the left-over ones.
void AnswerFromTree(const Request& request, const BoxTree& tree, size_t begin, size_t end);

}  // namespace agmen::neighbors
