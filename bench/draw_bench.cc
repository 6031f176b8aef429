#include <array>
#include <vector>

#include "agmen/draw/strokes.h"
#include "scenes.h"
#include "support.h"

namespace agmen::bench {
namespace {

// A length of 0 pixels gives discs.
template <int kLength>
void DrawStrokes(benchmark::State& state) {
  constexpr int32_t kSide = 900;
  const Case run(state);
  const std::vector<Vec2> starts = Scatter(run.size, kSide);
  std::vector<Vec2> ends = starts;
  for (Vec2& end : ends) end += Vec2{0.8, 0.6} * double{kLength};
  std::vector<uint8_t> pixels(size_t{3} * kSide * kSide);
  while (state.KeepRunning())
    Draw({starts, ends, std::array{1.5F}, std::array{20.F, 90.F, 200.F}},
         {pixels.data(), kSide, kSide});
  state.SetItemsProcessed(state.iterations() * std::ssize(starts));
}
BENCHMARK(DrawStrokes<0>)->Apply(Sizes<10, 1000, 1'000'000>);
BENCHMARK(DrawStrokes<50>)->Apply(Sizes<10, 1000, 100'000>);

}  // namespace
}  // namespace agmen::bench
