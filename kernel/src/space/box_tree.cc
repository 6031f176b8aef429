#include "space/box_tree.h"

#include <array>

#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "agmen/core/random.h"

namespace agmen {
namespace {

struct Item {
  Vec2 point;
  uint32_t id;
};

// Cuts near the median of a few items, in one pass without branches. Returns the first part's size.
template <double Vec2::* kAxis>
uint32_t Partition(std::span<Item> items) {
  const auto before = [](const Item& a, const Item& b) {
    return (int{a.point.*kAxis < b.point.*kAxis} |
            (int{a.point.*kAxis == b.point.*kAxis} & int{a.id < b.id})) != 0;
  };
  std::array<Item, 5> sample;
  const size_t stride = items.size() / sample.size();
  for (size_t i = 0; i < sample.size(); ++i)
    sample[i] = items[i * stride + MixBits(items.size() + i) % stride];
  std::ranges::sort(sample, before);
  const Item pivot = sample[sample.size() / 2];
  uint32_t count = 0;
  for (Item& item : items) {
    const Item moved = item;
    item = items[count];
    items[count] = moved;
    count += static_cast<uint32_t>(before(moved, pivot));
  }
  return count;
}

// Bounds a node's items and, unless it is a leaf, shares them between its children.
void Split(std::span<BoxTree::Node> nodes, size_t number, std::span<Item> all) {
  BoxTree::Node node = nodes[number];
  const std::span<Item> items = all.subspan(node.places.begin, node.places.size());
  node.box = {items[0].point, items[0].point};
  node.lowest_id = node.highest_id = items[0].id;
  for (const Item& item : items) {
    node.box.Add(item.point);
    node.lowest_id = std::min(node.lowest_id, item.id);
    node.highest_id = std::max(node.highest_id, item.id);
  }
  nodes[number] = node;
  if (node.is_leaf()) return;
  const uint32_t cut =
      node.places.begin +
      (node.box.LongerAxis() == &Vec2::x ? Partition<&Vec2::x>(items) : Partition<&Vec2::y>(items));
  nodes[node.first_child].places = {node.places.begin, cut};
  nodes[node.first_child + 1].places = {cut, node.places.end};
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
  nodes_.assign(1, {{}, {0, count}, 0, 0, 0});
  for (size_t first = 0, level = 1; level > 0; first += level, level = nodes_.size() - first) {
    auto next = static_cast<uint32_t>(nodes_.size());
    size_t level_items = 0;
    for (Node& node : std::span(nodes_).subspan(first)) {
      node.first_child = next;
      next += node.is_leaf() ? 0 : 2;
      level_items += node.places.size();
    }
    nodes_.resize(next);
    ParallelFor(level, ChunkCount(level * 8192, level_items), [&](size_t begin, size_t end) {
      PollInterrupt();
      for (size_t i = begin; i < end; ++i) Split(nodes_, first + i, items);
    });
  }
  Buffer<uint32_t> order(count);
  std::ranges::transform(items, order.begin(), &Item::id);
  columns_.Gather(points, order);
}

}  // namespace agmen
