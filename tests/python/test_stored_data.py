"""Snapshots of each format version must open whole in every later release."""

from pathlib import Path

import numpy as np
import pytest

import agmen

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("kind", ["crowd", "battle", "world", "sortie"])
def test_version_1_opens_and_goes_on(kind):
    simulation = agmen.load(FIXTURES / f"{kind}-v1.agmen")
    stored = np.load(FIXTURES / "positions-v1.npz")[kind]
    assert type(simulation).__name__.lower() == kind
    assert simulation.tick == 50
    np.testing.assert_array_equal(simulation.positions, stored)
    simulation.step(50)
    assert simulation.tick == 100
    assert not np.array_equal(simulation.positions, stored, equal_nan=True)
