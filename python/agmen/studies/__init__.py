"""Crowd studies: observing a run, and checking the model against measurements."""

from agmen.studies._march import March
from agmen.studies._observation import Observation, nearest_goals, observe
from agmen.studies._scenes import Check
from agmen.studies._validation import Validation, validate

__all__ = ["Check", "March", "Observation", "Validation", "nearest_goals", "observe", "validate"]
