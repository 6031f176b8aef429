#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <limits>

#include "agmen/core/eigen.h"
#include "agmen/core/error.h"
#include "agmen/core/math.h"
#include "agmen/core/snapshot.h"
#include "support.h"

namespace agmen {
namespace {

size_t ParallelCount(size_t count) {
  std::atomic<size_t> visited = 0;
  ParallelFor(count, 7, [&](size_t begin, size_t end) { visited += end - begin; });
  return visited;
}

TEST(Math, AgreesWithLibm) {
  RandomStream random{1};
  for (int i = 0; i < 10000; ++i) {
    const double x = random.Uniform(-40, 40);
    const double y = random.Uniform(-40, 40);
    ASSERT_NEAR(Exp(x) / std::exp(x), 1, 1e-14);
    ASSERT_NEAR(UnitVector(x).x, std::cos(x), 1e-14);
    ASSERT_NEAR(UnitVector(x).y, std::sin(x), 1e-14);
    ASSERT_NEAR(AngleOf({x, y}), std::atan2(y, x), 1e-14);
    ASSERT_NEAR(WrapAngle(x), std::remainder(x, 2 * std::numbers::pi), 1e-13);
  }
  EXPECT_EQ(AngleOf({0, 0}), 0);
}

TEST(Parallel, VisitsEveryItemAndPassesOnExceptions) {
  for (const int threads : {1, 2, 3, 8}) {
    const ScopedThreads scope(threads);
    for (const size_t count : {0, 1, 7, 8, 1000}) EXPECT_EQ(ParallelCount(count), count);
    test::ExpectRefusal("task 5",
                        [] { ParallelTasks(9, [](size_t i) { Require(i != 5, "task ", i); }); });
  }
}

TEST(Parallel, WorksOnBothSidesOfAFork) {
  const ScopedThreads scope(2);
  ASSERT_EQ(ParallelCount(1000), 1000U);
  const pid_t child = fork();
  if (child == 0) _exit(ParallelCount(1000) == 1000 ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(ParallelCount(1000), 1000U);
}

TEST(Error, NamesTheFirstValueThatIsNotFinite) {
  std::vector<Vec2> points = test::RandomPoints(37, 1, 0);
  RequireFinite(points, "points");
  points[35].y = std::numeric_limits<double>::infinity();
  test::ExpectRefusal("points[35]", [&] { RequireFinite(points, "points"); });
}

TEST(Eigen, ViewsShareTheirMemory) {
  const PointMatrix matrix = (PointMatrix(2, 2) << 1, 2, 3, 4).finished();
  EXPECT_EQ(AsPoints(matrix)[1], (Vec2{3, 4}));
  EXPECT_EQ(AsMatrix(AsPoints(matrix)).data(), matrix.data());
}

struct Record {
  std::string name;
  std::vector<std::vector<Vec2>> lines;
  bool flag = false;

  void Transfer(Archive& archive) { archive(name, lines, flag); }
  bool operator==(const Record&) const = default;
};

TEST(Snapshot, RoundTripsAndRefusesEveryCutAndFlip) {
  Record saved{"name", {{{1, 2}}, {}}, true};
  const std::string bytes = WriteSnapshot("record", [&](Archive& archive) { archive(saved); });
  const auto read = [](std::string_view from) {
    Record record;
    ReadSnapshot(from, "record", [&](Archive& archive) { archive(record); });
    return record;
  };
  EXPECT_EQ(read(bytes), saved);
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string altered = bytes;
    altered[i] ^= 1;
    test::ExpectRefusal("snapshot", [&] { read(altered); });
    test::ExpectRefusal("snapshot", [&] { read(bytes.substr(0, i)); });
  }
}

}  // namespace
}  // namespace agmen
