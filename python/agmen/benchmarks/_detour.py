"""DetourCrowd (Debian's ``librecast-dev``) on an open square."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from agmen.benchmarks._compiled import compiled

MOST_AGENTS = 16_000
"""Its proximity grid numbers four entries an agent in 16 bits."""

_SOURCE = """
#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>

struct Scene { dtNavMesh mesh; dtCrowd crowd; };

extern "C" Scene* make(int half, int count, const double* starts, const double* goals) {
  const auto side = static_cast<unsigned short>(2 * half);
  const unsigned short corners[] = {0, 0, 0, 0, 0, side, side, 0, side, side, 0, 0};
  const unsigned short polygon[] = {0, 1, 2, 3, 0x800f, 0x800f, 0x800f, 0x800f}, flags[] = {1};
  const unsigned char areas[] = {0};
  dtNavMeshCreateParams floor{};
  floor.verts = corners, floor.vertCount = floor.nvp = 4;
  floor.polys = polygon, floor.polyFlags = flags, floor.polyAreas = areas, floor.polyCount = 1;
  floor.bmin[0] = floor.bmin[2] = -half, floor.bmax[0] = floor.bmax[2] = half;
  floor.bmax[1] = floor.cs = floor.ch = floor.walkableHeight = floor.walkableClimb = 1;
  unsigned char* data;
  int size;
  dtCreateNavMeshData(&floor, &data, &size);
  auto* scene = new Scene;
  scene->mesh.init(data, size, DT_TILE_FREE_DATA);
  scene->crowd.init(count, 0.25f, &scene->mesh);

  // The cheapest sampling of Recast's own demo.
  dtObstacleAvoidanceParams sampling = *scene->crowd.getObstacleAvoidanceParams(0);
  sampling.horizTime = 2, sampling.velBias = 0.5f;
  sampling.adaptiveDivs = 5, sampling.adaptiveRings = 2, sampling.adaptiveDepth = 1;
  scene->crowd.setObstacleAvoidanceParams(0, &sampling);
  dtCrowdAgentParams body{};
  body.radius = 0.25f, body.height = 1, body.maxSpeed = 1.4f, body.maxAcceleration = 100;
  body.collisionQueryRange = 3, body.updateFlags = DT_CROWD_OBSTACLE_AVOIDANCE;
  const dtPolyRef square = scene->mesh.getPolyRefBase(scene->mesh.getTileAt(0, 0, 0));
  for (int i = 0; i < count; ++i) {
    const float start[] = {float(starts[2 * i]), 0, float(starts[2 * i + 1])};
    const float goal[] = {float(goals[2 * i]), 0, float(goals[2 * i + 1])};
    scene->crowd.requestMoveTarget(scene->crowd.addAgent(start, &body), square, goal);
  }
  return scene;
}

extern "C" double step(Scene* scene) {
  scene->crowd.update(1.0f / 60, nullptr);
  int moving = 0;
  for (int i = 0; i < scene->crowd.getAgentCount(); ++i) {
    const float* velocity = scene->crowd.getAgent(i)->vel;
    moving += velocity[0] * velocity[0] + velocity[2] * velocity[2] > 0.01f;
  }
  return double(moving) / scene->crowd.getAgentCount();
}

extern "C" void destroy(Scene* scene) { delete scene; }
"""


@contextmanager
def detour_crowd(
    starts: NDArray[np.float64], goals: NDArray[np.float64]
) -> Iterator[Callable[[], float]]:
    """Gives the call that runs one tick, which returns the share of agents that are moving."""
    library = compiled(_SOURCE, "c++", "-lDetourCrowd", "-lDetour")
    library.make.restype = ctypes.c_void_p
    library.step.restype = ctypes.c_double
    half = int(np.abs([starts, goals]).max()) + 5
    scene = ctypes.c_void_p(library.make(half, len(starts), starts.ctypes, goals.ctypes))
    try:
        yield lambda: library.step(scene)
    finally:
        library.destroy(scene)
