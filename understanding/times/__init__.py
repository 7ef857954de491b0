"""The one reader of times. It accounts for every word of a time, or says that it cannot."""

from ovos_skill_agent.understanding.times.finding import Time, find_times, read_when
from ovos_skill_agent.understanding.times.length import Length
from ovos_skill_agent.understanding.times.when import WEEK, When

__all__ = ["WEEK", "Length", "Time", "When", "find_times", "read_when"]
