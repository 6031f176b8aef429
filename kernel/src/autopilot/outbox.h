#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <vector>

namespace agmen::autopilot {

struct Stage;

/// Edits of shared state that one task of the parallel phase has put off. Unlike a list of
/// std::function it allocates nothing once it has grown.
class alignas(64) Outbox {
 public:
  template <class Edit>
  void Add(const Edit& edit) {
    static_assert(std::is_trivially_copyable_v<Edit> && sizeof(Edit) <= sizeof(Item::closure));
    Item& item = items_.emplace_back();
    new (item.closure) Edit(edit);
    item.apply = [](const std::byte* closure, Stage& stage) {
      (*std::launder(reinterpret_cast<const Edit*>(closure)))(stage);
    };
  }

  void Apply(Stage& stage) const {
    for (const Item& item : items_) item.apply(item.closure, stage);
  }
  void Clear() { items_.clear(); }

 private:
  struct Item {
    void (*apply)(const std::byte*, Stage&);
    alignas(8) std::byte closure[40];
  };

  std::vector<Item> items_;
};

}  // namespace agmen::autopilot
