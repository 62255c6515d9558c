"""The papers' tables and figures, by name."""

from rankviz.evaluation.studies import ordinality, rankability
from rankviz.evaluation.studies.study import Scope, Study

STUDIES: dict[str, Study] = rankability.STUDIES | ordinality.STUDIES
SUITES = {
    "rankability": list(rankability.STUDIES),
    "ordinalclip": list(ordinality.STUDIES),
    "all": list(STUDIES),
}

__all__ = ["STUDIES", "SUITES", "Scope", "Study"]
