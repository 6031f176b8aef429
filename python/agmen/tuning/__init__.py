"""The parts of ``agmen.tune``, for driving a search by hand or from another optimiser."""

from agmen._statistics import Estimate
from agmen.tuning._match_result import TunedParams
from agmen.tuning._matches import MatchObjective
from agmen.tuning._result import Tuned
from agmen.tuning._search import Generation, Search

__all__ = ["Estimate", "Generation", "MatchObjective", "Search", "Tuned", "TunedParams"]
