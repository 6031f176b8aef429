import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_file():
    """Finds a published file that is not part of the project, or skips the test."""
    folder = Path(os.environ.get("AGMEN_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))

    def find(name):
        if not (folder / name).exists():
            pytest.skip(f"{name} is not in {folder}; set AGMEN_TEST_DATA (see docs/testing.md)")
        return folder / name

    return find
