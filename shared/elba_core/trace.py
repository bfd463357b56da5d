"""Whether something new is in the air: a plume that the models vote for, or a level that stands."""

from elba_core import tuning
from elba_core.compat import const

# What it finds, which decides what each channel may learn.
CALM = const(0)
RECOVERING = const(1)
STANDING = const(2)
PLUME = const(3)


class Trace:
    def __init__(self) -> None:
        self.linger_ms = 0  # of the plume; 0 if there is none
        self.held_s = 0
        self.is_standing = False
        self.recovery_s = 0

    def vote(self, carried: bool, elapsed_ms: int) -> None:
        if carried:
            self.linger_ms = tuning.LINGER_MS
        elif self.linger_ms:
            self.linger_ms = max(self.linger_ms - elapsed_ms, 0)

    def stand(self, is_standing: bool) -> None:
        self.is_standing = is_standing

    def age(self, seconds: int) -> bool:
        """True if a plume has been held for too long. Its level is then the air of the moment."""
        self.held_s = self.held_s + seconds if self.linger_ms else 0
        if self.linger_ms or self.is_standing:
            self.recovery_s = tuning.RECOVERY_S
        elif self.recovery_s > 0:
            self.recovery_s -= seconds
        if self.held_s <= tuning.HOLD_S:
            return False
        self.held_s = 0
        return True

    def end(self) -> None:
        self.linger_ms = 0
        self.is_standing = False

    def finding(self) -> int:
        if self.linger_ms:
            return PLUME
        return STANDING if self.is_standing else RECOVERING if self.recovery_s > 0 else CALM
