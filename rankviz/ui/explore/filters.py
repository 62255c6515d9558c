"""Narrowing the album and stacking its bursts."""

import posixpath
from collections import Counter
from pathlib import Path

import numpy as np

from rankviz.errors import printable
from rankviz.ranking.facts import commonest
from rankviz.ranking.filters import Face, Filter
from rankviz.ui.endpoints import endpoint
from rankviz.ui.explore import responses
from rankviz.ui.explore.charts import chosen_axis
from rankviz.ui.explore.evidence import readable_now
from rankviz.ui.explore.photos import in_album
from rankviz.ui.paths import from_text, to_text
from rankviz.ui.session.narrowing import WantedFilter
from rankviz.ui.session.session import Session

_CHOICES_LISTED = 1000
_NAMES_AS_FACES = 12  # more get a list as well


@endpoint("action", visitors=True)
def narrow(session: Session, wanted: WantedFilter) -> None:
    album, narrowing, text = session.album, session.narrowing, wanted.text.strip()
    is_ready = readable_now(session, "filter", (text,), lambda: narrow(session, narrowing.wanted))
    for shown in filter(None, (wanted.like, *(id for id, _ in wanted.faces))):
        in_album(session, shown)
    # Held as it was when chosen, so that "this axis" stays put while the user makes the next one.
    axis = narrowing.filter.axis
    if wanted.axis != narrowing.wanted.axis:
        axis = chosen_axis(session, wanted.axis) if wanted.axis else None
    narrowed = Filter(
        text=text if is_ready else "",
        like=wanted.like,
        strictness=wanted.strictness,
        folder=from_text(wanted.folder),
        since=wanted.since.strip(),
        until=wanted.until.strip(),
        min_stars=wanted.min_stars,
        keywords=(wanted.keyword,) if wanted.keyword else (),
        people=(wanted.person,) if wanted.person else (),
        person_like=() if wanted.person else tuple(Face(*key) for key in wanted.faces),
        mark=wanted.mark,
        axis=axis,
        between=wanted.between,
    )
    needs = narrowing.needs
    narrowing.set_filter(album, wanted, narrowed)
    if narrowing.needs != needs:
        session.index_for(narrowing.needs)


@endpoint("action", visitors=True)
def set_stack(session: Session, stack: bool) -> None:
    session.narrowing.set_stack(stack)
    if stack:
        session.index()


@endpoint("query", locks=False, visitors=True)
def filter_choices(session: Session) -> responses.FilterChoices:
    """What this album can be narrowed by."""
    facts, counts = session.album.source.snapshot.facts, Counter[str]()
    for folder, count in Counter(map(posixpath.dirname, session.album.catalog.paths)).items():
        while folder:
            counts[folder] += count
            folder = posixpath.dirname(folder)
    dates = facts.taken[np.isfinite(facts.taken)]
    names = session.album.people.names()
    listed = sorted((name for name, _ in counts.most_common(_CHOICES_LISTED)), key=str.casefold)
    return responses.FilterChoices(
        folders=[(to_text(Path(name)), printable(name)) for name in listed],
        dates=(_day(dates.min()), _day(dates.max())) if len(dates) else None,
        stars=np.unique(facts.stars[facts.stars > 0]).tolist(),
        rated_by_user=len(np.unique(facts.users_stars[facts.users_stars != 0])) > 1,
        keywords=sorted(commonest(facts.keywords, _CHOICES_LISTED), key=str.casefold),
        people=sorted(names[:_CHOICES_LISTED], key=str.casefold) if len(names) > _NAMES_AS_FACES else [],
    )


def _day(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s"))[:10]
