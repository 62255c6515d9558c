"""How much of its album an order holds, in the words that every export uses."""

from dataclasses import dataclass

from rankviz.errors import counted


@dataclass(frozen=True)
class Scope:
    ranked: int = 0
    unindexed: int = 0
    filtered: int = 0
    faceless: int = 0
    stacked: int = 0

    @property
    def total(self) -> int:
        return self.ranked + self.unindexed + self.filtered + self.faceless + self.stacked

    @property
    def partial(self) -> bool:
        return self.ranked < self.total

    @property
    def share(self) -> str:
        """Empty for the whole album."""
        return f"{self.ranked:,} of {counted(self.total, 'photo')}" if self.partial else ""

    @property
    def others(self) -> str:
        reasons = {
            "not indexed yet": self.unindexed,
            "filtered out": self.filtered,
            "with no face": self.faceless,
            "under a stack": self.stacked,
        }
        return ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)

    @property
    def note(self) -> str:
        """Empty for the whole album."""
        return f"Percentiles are places among {self.share} ({self.others})." if self.partial else ""

    @property
    def footer(self) -> str:
        return self.note or "Percentiles are places in this album."

    @property
    def why_empty(self) -> str:
        return f"No photo is ranked: {self.others}." if self.partial else "No photo is ranked."


WHOLE_ALBUM = Scope()
