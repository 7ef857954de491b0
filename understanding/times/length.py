"""A length of time, in the three units that do not convert into one another."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from fractions import Fraction

from dateutil.relativedelta import relativedelta

DAY = 86_400


@dataclass(frozen=True)
class Length:
    months: int = 0
    days: int = 0
    seconds: int = 0
    may_be_clock: bool = field(default=False, compare=False)
    """Its words also tell the time of day, as "acht uur" does."""

    def __bool__(self) -> bool:
        return bool(self.months or self.days or self.seconds)

    def __add__(self, other: "Length") -> "Length":
        return Length(
            self.months + other.months, self.days + other.days, self.seconds + other.seconds
        )

    def __mul__(self, count: Fraction | float) -> "Length":
        months = self.months * count
        days = self.days * count + round((months - int(months)) * 30)
        return Length(
            int(months), int(days), round(self.seconds * count + (days - int(days)) * DAY)
        )

    def __str__(self) -> str:
        counts = {"months": self.months, "days": self.days, "seconds": self.seconds}
        return " ".join(f"{abs(count)} {unit}" for unit, count in counts.items() if count)

    @property
    def is_negative(self) -> bool:
        return min(self.months, self.days, self.seconds) < 0

    @property
    def unit(self) -> "Length":
        """What a bare number counts that corrects it, as "make that 20" does "in ten minutes"."""
        seconds = next(one for one in (3600, 60, 1) if not self.seconds % one)
        return Length(seconds=seconds) if self.seconds else Length(days=1)

    def after(self, moment: datetime) -> datetime:
        """Hours really pass, whereas days keep the time on the wall over a change of the clocks."""
        if self.months or self.days:
            moment += relativedelta(months=self.months, days=self.days)
        return (moment.astimezone(UTC) + timedelta(seconds=self.seconds)).astimezone(moment.tzinfo)
