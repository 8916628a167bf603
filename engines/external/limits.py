"""What keeps an engine from asking a service too often, too much, or in vain."""

import asyncio
import math
import time

from engines.external.faults import Fault, ServiceError
from mtcore.deadline import Deadline
from mtcore.errors import EngineError

LONGEST_WAIT = 60.0
LONGEST_HOLD = 3600.0
"""A Retry-After beyond this is taken for a mistake."""
FAILURES_BEFORE_COOLDOWN = 3
SECONDS_A_DAY = 86400


class Pace:
    """Spaces requests evenly, and holds them all for as long as the service asks."""

    def __init__(self, requests_per_second: float | None) -> None:
        self._gap = 1 / requests_per_second if requests_per_second else 0.0
        self._next = self._held_until = 0.0

    def hold(self, seconds: float) -> None:
        self._held_until = max(self._held_until, time.monotonic() + min(seconds, LONGEST_HOLD))

    async def wait_for_turn(self, deadline: Deadline) -> None:
        """Fails at once if the turn would come too late."""
        now = time.monotonic()
        turn = max(now, self._next, self._held_until)
        if turn > now and turn >= deadline.within(LONGEST_WAIT + self._gap).at:
            if self._held_until > now:
                raise EngineError(f"{Fault.THROTTLED.value} for {math.ceil(turn - now)} s more")
            raise EngineError("requests_per_second leaves no turn before the deadline")
        self._next = turn + self._gap
        await asyncio.sleep(turn - now)


class DailyBudget:
    """Source characters sent since midnight UTC, by this process."""

    def __init__(self, characters: int | None) -> None:
        self._limit = characters or math.inf
        self._day = self._spent = 0

    def spend(self, characters: int) -> None:
        if (today := int(time.time() // SECONDS_A_DAY)) != self._day:
            self._day, self._spent = today, 0
        if self._spent + characters > self._limit:
            raise EngineError(
                f"characters_per_day ({self._limit}) would be passed; it renews at midnight UTC"
            )
        self._spent += characters

    def refund(self, characters: int) -> None:
        self._spent = max(0, self._spent - characters)


class Cooldown:
    """Rests a service that keeps failing. After a rest, one more failure starts the next."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._failures = 0
        self._rest = Deadline.after(0)
        self._cause = ""

    def check(self) -> None:
        if not self._rest.expired:
            raise EngineError(f"cooling down for {math.ceil(self._rest.remaining)} s: {self._cause}")

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, error: ServiceError) -> None:
        if error.fault.lies_in_the_request:
            return
        self._failures += 1
        if error.fault.lasts or self._failures >= FAILURES_BEFORE_COOLDOWN:
            self._rest, self._cause = Deadline.after(self._seconds), str(error)
