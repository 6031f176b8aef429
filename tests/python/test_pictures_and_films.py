import html
import json
import re

import numpy as np
import pytest
from PIL import Image, ImageSequence

import agmen
from agmen._render import INK, PAPER, RED, WALL, Canvas

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


@pytest.mark.parametrize("target", agmen.simd_targets())
def test_lines_cover_what_is_within_their_width(target):
    centers = np.stack(np.meshgrid(np.arange(61), np.arange(43)), axis=-1) + 0.5
    lines = np.random.default_rng(0).uniform(-20, 80, (30, 2, 2))
    for start, end in [*lines, np.array([(5, 7), (50, 7)]), np.array([(9, 40), (9, 2)])]:
        canvas = Canvas((0, 0, 61, 43), 61, background=BLACK)
        with agmen.simd(target):
            canvas.lines([start], [end], WHITE, width=5)
        share = ((centers - start) @ (end - start) / np.sum((end - start) ** 2)).clip(0, 1)
        distance = np.linalg.norm(centers - start - share[..., None] * (end - start), axis=-1)
        np.testing.assert_allclose(canvas.pixels[..., 0], 255 * (3 - distance).clip(0, 1), atol=1)


def test_discs_and_rings_have_their_area_and_bad_points_are_left_out():
    canvas = Canvas((0, 0, 10, 10), 100, background=BLACK)
    canvas.discs([(3, 3), (np.nan, 1), (1, np.inf), (1e300, 1e300)], 2, (255, 0, 0))
    canvas.rings([(7, 7)], 2, (0, 255, 0), width=5)
    areas = canvas.pixels.sum(axis=(0, 1)) / 255
    np.testing.assert_allclose(areas, [np.pi * 20**2, np.pi * (20**2 - 15**2), 0], rtol=0.01)


@pytest.mark.parametrize("y_up", [False, True])
def test_grids_and_shapes_agree_on_which_way_is_up(y_up):
    terrain = agmen.Terrain([[np.inf, 1], [1, 1]], 5, (100, 200))
    canvas = Canvas(terrain.bounds, 40, y_up)
    canvas.terrain(terrain)
    canvas.heat([[0, 3], [0, 0]], RED, terrain.bounds, opacity=1, smooth=False)
    canvas.discs([(102.5, 207.5)], 1, INK)
    picture = canvas.pixels[::-1] if y_up else canvas.pixels
    np.testing.assert_array_equal(picture[10::20, 10::20], [[WALL, RED], [INK, PAPER]])


class Ball:
    dt, time = 0.1, 0.0

    @property
    def done(self):
        return self.time > 2.95

    def step(self, ticks):
        self.time += ticks * self.dt

    def render(self):
        canvas = Canvas((0, 0, 5, 3), 75)
        canvas.discs([(1 + self.time, 1.5)], 0.5, RED)
        return canvas.pixels


def test_a_gif_holds_every_frame_until_the_simulation_is_done(tmp_path):
    agmen.record(Ball(), tmp_path / "ball.gif", seconds=60, speed=2, fps=4)
    ball = Ball()
    with Image.open(tmp_path / "ball.gif") as film:
        assert film.n_frames == 7
        for frame in ImageSequence.Iterator(film):
            assert frame.info["duration"] == 250
            np.testing.assert_allclose(frame.convert("RGB"), ball.render().astype(int), atol=16)
            ball.step(5)


def test_an_mp4_holds_every_frame(tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    agmen.record(Ball(), tmp_path / "ball.mp4", seconds=1)
    assert ffmpeg.count_frames_and_secs(tmp_path / "ball.mp4")[0] == 11


def test_a_failed_film_leaves_the_old_file(tmp_path):
    path = tmp_path / "old.gif"
    path.write_text("old")
    for frames in [], [Ball().render(), np.zeros((4, 4))]:
        with pytest.raises(ValueError, match="frame"):
            agmen.write_video(path, frames)
    with pytest.raises(ValueError, match="must end in"):
        agmen.write_video(tmp_path / "film.avi", [])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_replay_embeds_its_frames_and_times(tmp_path):
    replay = agmen.replay(Ball(), seconds=2, frames=4)
    film = json.loads(re.search(r"const film = (.*);", html.unescape(replay._repr_html_()))[1])
    assert film["times"] == pytest.approx([0, 0.5, 1, 1.5, 2])
    assert len(set(film["images"])) == 5
    replay.save(tmp_path / "ball.gif")
    with Image.open(tmp_path / "ball.gif") as saved:
        assert saved.n_frames == 5
