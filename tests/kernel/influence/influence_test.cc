#include "agmen/influence/influence.h"

#include <cmath>

#include "support.h"

namespace agmen {
namespace {

double Weight(Falloff falloff, double distance, double radius) {
  if (distance > radius) return 0;
  const std::array weights{1 - distance / radius, 1 / (1 + distance),
                           std::exp(-4.5 * distance * distance / (radius * radius)), 1.0};
  return weights[static_cast<size_t>(falloff)];
}

double Reference(const InfluenceSources& sources, const GridFrame& frame,
                 const InfluenceOptions& options, int32_t cell) {
  double value = 0;
  for (size_t i = 0; i < sources.positions.size(); ++i) {
    Vec2 at = (sources.positions[i] - frame.origin) / frame.cell_size;
    if (options.snap) at = {std::floor(at.x) + 0.5, std::floor(at.y) + 0.5};
    const double distance = Distance(frame.origin + at * frame.cell_size, frame.Center(cell));
    const double part =
        sources.strengths[i] * Weight(options.falloff, distance,
                                      sources.radii.empty() ? options.radius : sources.radii[i]);
    value = options.combine == Combine::kSum ? value + part : std::max(value, part);
  }
  return value;
}

void Check(size_t count, const GridFrame& frame, const InfluenceOptions& options,
           bool own_radii = false) {
  SCOPED_TRACE(testing::Message() << count << " sources, radius " << options.radius);
  const double side = std::max(frame.width, frame.height) * frame.cell_size + 20;
  const std::vector<Vec2> positions =
      test::RandomPoints(count, side, count, frame.origin - Vec2{10, 10});
  std::vector<float> strengths;
  std::vector<double> radii;
  for (RandomStream random{7}; strengths.size() < count;) {
    strengths.push_back(
        static_cast<float>(random.Uniform(0.5, 2) * (random.Unit() < 0.3 ? -1 : 1)));
    if (own_radii) radii.push_back(random.Uniform(0.1, options.radius));
  }
  const InfluenceSources sources{positions, strengths, radii};
  InfluenceMapper mapper;
  const auto compute = [&](InfluenceMapper& with) {
    std::vector<float> grid(frame.cell_count(), NAN);
    with.Compute(sources, frame, options, grid);
    return grid;
  };
  const std::vector<float> grid = compute(mapper);
  const double tolerance = 1e-5 * std::max(1.0F, std::ranges::max(grid));
  for (int32_t cell = static_cast<int32_t>(grid.size()) - 1; cell >= 0;
       cell -= 1 + static_cast<int32_t>(count * grid.size() / 300'000)) {
    ASSERT_NEAR(grid[cell], Reference(sources, frame, options, cell), tolerance) << "cell " << cell;
  }
  EXPECT_EQ(compute(mapper), grid);
  test::ExpectSameEverywhere([&] {
    InfluenceMapper fresh;
    return compute(fresh);
  });
}

TEST(Influence, EveryRuleMatchesTheDefinition) {
  const GridFrame frame{37, 29, 1.5, {500'000, 5'000'000}};
  for (const Falloff falloff :
       {Falloff::kLinear, Falloff::kInverse, Falloff::kGaussian, Falloff::kConstant}) {
    for (const Combine combine : {Combine::kSum, Combine::kMax}) {
      Check(9, frame, {13, falloff, combine});
      Check(2001, frame, {7, falloff, combine});
      Check(51, frame, {11, falloff, combine, false});
      Check(51, frame, {90, falloff, combine}, true);
    }
  }
}

TEST(Influence, LargeAndThinGridsMatchTheDefinition) {
  Check(301, {301, 263}, {16});
  Check(5001, {301, 263}, {3.5});
  Check(20'001, {301, 263}, {8, Falloff::kLinear, Combine::kMax});
  Check(20'001, {301, 263}, {16});
  Check(9001, {150, 203}, {45, Falloff::kGaussian});
  Check(50'001, {70, 50}, {5});
  Check(60'001, {900, 890}, {16});
  Check(3001, {1, 2500}, {20});
  Check(3001, {2500, 1}, {20});
}

}  // namespace
}  // namespace agmen
