"""A tuning checkpoint that cannot be written leaves the previous one to resume from."""

import errno
import resource

import pytest

import agmen


def test_a_full_disk_leaves_the_previous_checkpoint(tmp_path):
    path, limits = tmp_path / "run", resource.getrlimit(resource.RLIMIT_FSIZE)
    calls, before = [], []

    def fit(objective, **options):
        return agmen.tune(objective, {"x": (-5, 5)}, generations=6, population=6, **options)

    def fill_the_disk_midway(values):
        calls.append(values)
        if len(calls) == 15:
            before.append(path.read_bytes())
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        return values["x"]

    try:
        with pytest.raises(OSError, match="run") as failure:
            fit(fill_the_disk_midway, checkpoint=path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert failure.value.errno == errno.EFBIG
    assert [file.read_bytes() for file in tmp_path.iterdir()] == before
    assert fit(fill_the_disk_midway, checkpoint=path).values == fit(fill_the_disk_midway).values
