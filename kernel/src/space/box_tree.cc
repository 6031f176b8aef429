#include "space/box_tree.h"

#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"

namespace agmen {
namespace {

struct Item {
  Vec2 point;
  uint32_t id;
};

// Bounds a node's items and, unless it is a leaf, halves them between its children.
void Split(std::span<BoxTree::Node> nodes, size_t number, std::span<Item> all) {
  BoxTree::Node& node = nodes[number];
  const std::span<Item> items = all.subspan(node.places.begin, node.places.size());
  if (items.empty()) return;
  node.box = {items[0].point, items[0].point};
  node.lowest_id = node.highest_id = items[0].id;
  for (const Item& item : items) {
    node.box.Add(item.point);
    node.lowest_id = std::min(node.lowest_id, item.id);
    node.highest_id = std::max(node.highest_id, item.id);
  }
  if (node.is_leaf()) return;
  const auto axis = node.box.LongerAxis();
  const uint32_t half = node.places.size() / 2;
  std::ranges::nth_element(items, items.begin() + half, [axis](const Item& a, const Item& b) {
    return a.point.*axis != b.point.*axis ? a.point.*axis < b.point.*axis : a.id < b.id;
  });
  nodes[2 * number].places = {node.places.begin, node.places.begin + half};
  nodes[2 * number + 1].places = {node.places.begin + half, node.places.end};
}

}  // namespace

void PointColumns::Gather(std::span<const Vec2> points, std::span<const uint32_t> order) {
  for (Buffer<double>* column : {&x, &y, &id}) column->resize(order.size());
  ParallelFor(order.size(), 8192, [&](size_t begin, size_t end) {
    for (size_t place = begin; place < end; ++place) {
      x[place] = points[order[place]].x;
      y[place] = points[order[place]].y;
      id[place] = order[place];
    }
  });
}

BoxTree::BoxTree(std::span<const Vec2> points) {
  const auto count = static_cast<uint32_t>(points.size());
  Buffer<Item> items(count);
  for (uint32_t i = 0; i < count; ++i) items[i] = {points[i], i};
  size_t leaves = 1;
  while (!Node{{}, {0, static_cast<uint32_t>(ChunkCount(count, leaves))}, 0, 0}.is_leaf())
    leaves *= 2;
  nodes_.resize(2 * leaves);
  nodes_[1].places = {0, count};
  for (size_t first = 1; first <= leaves; first *= 2) {
    ParallelFor(first, ChunkCount(first * 8192, count), [&](size_t begin, size_t end) {
      PollInterrupt();
      for (size_t i = begin; i < end; ++i) Split(nodes_, first + i, items);
    });
  }
  Buffer<uint32_t> order(count);
  std::ranges::transform(items, order.begin(), &Item::id);
  columns_.Gather(points, order);
}

}  // namespace agmen
