"""Characters that choose what to do: worlds, action sets and the standard actions."""

from agmen.autopilot._actions import Actions, standard_actions
from agmen.autopilot._characters import Character, Group
from agmen.autopilot._functions import IGNORE_STATE, batched
from agmen.autopilot._standard import (
    follow,
    home,
    interesting_place,
    look_around,
    near_location,
    other_place,
    random_location,
    sit,
    spawn,
    to_friend,
)
from agmen.autopilot._world import World

__all__ = [
    "IGNORE_STATE",
    "Actions",
    "Character",
    "Group",
    "World",
    "batched",
    "follow",
    "home",
    "interesting_place",
    "look_around",
    "near_location",
    "other_place",
    "random_location",
    "sit",
    "spawn",
    "standard_actions",
    "to_friend",
]
