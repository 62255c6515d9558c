"""Which stored mark belongs to which file.

A mark belongs to one file, and a file that is missing may only be unplugged. So a row goes with a file only
on evidence that it is that very file, moved or edited. A copy starts with the mark, in a row of its own.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from rankviz.store.catalog import Catalog
from rankviz.store.inodes import changed_at, inode_of
from rankviz.store.mark_traits import PART, Describer, Known, Traits, known, place_of
from rankviz.store.sketch import likeness

# Of sketches. One unrelated photo in 15 passes the first and hardly any the second, which a crop to 60% of
# each side seldom fails.
_RELATED, _EDITED, _RETAGGED = 0.55, 0.75, 0.95
_CONTENT = 16  # bytes


class Row(NamedTuple):
    file: Traits
    mark: int = 0
    chosen: bool = False  # else it only says that the file was known, and unmarked, when another was marked
    missed: float | None = None  # when an identical file was marked while this one was missing
    formerly: bytes = b""  # its contents before each edit, end to end
    number: int = 0

    @property
    def contents(self) -> set[bytes]:
        starts = range(0, len(self.formerly), _CONTENT)
        return {self.file.content, *(self.formerly[start : start + _CONTENT] for start in starts)}

    def is_outdated_for(self, path: str) -> bool:
        """What came into being after that marking is no copy of a file that was missing by then."""
        return self.missed is not None and changed_at(path) > self.missed


class Match(NamedTuple):
    source: Row  # of its mark
    own: Row | None  # None for a copy that has no row yet
    recorded: bool = False  # whether that row says all there is to say of the file


def original_of(copy: Known, content: bytes, rows: Iterable[Row], describe: Describer) -> Row | None:
    """That whose path ends most like the copy's. In doubt, kept goes before unmarked before rejected."""
    place, files = place_of(copy.path), describe.files_with(content)

    def claim(row: Row) -> tuple[int, ...]:
        file = files.get(row.file.place)
        is_there = bool(file and row.file.place != place and file.is_there)
        return (
            is_there or not row.is_outdated_for(copy.path),
            copy.stamp == (row.file.stamp or (file and file.stamp)),  # as after a folder is renamed
            _nearness(place, row),
            is_there or row.chosen or row.missed is not None,
            row.mark,
        )

    return max(rows, key=claim, default=None)


def _nearness(place: bytes, row: Row) -> int:
    return len(os.path.commonprefix([place, row.file.place])) // PART


def match(rows_with: Mapping[bytes, list[Row]], catalog: Catalog) -> dict[int, Match]:
    """`rows_with` has the rows of the files that have, or had, each content."""
    if not rows_with:
        return {}
    contents, files_with, describe = list(catalog.contents), defaultdict(list), Describer(catalog)
    for photo, content in enumerate(contents):
        if content and content in rows_with:
            files_with[content].append(photo)
    matches: dict[int, Match] = {}
    for content, photos in files_with.items():
        files = {photo: known(catalog, photo) for photo in photos}
        matches |= _same_files(
            [row for row in rows_with[content] if row.file.content == content], files, describe
        )

    named: dict[bytes, dict[int, Row]] = defaultdict(dict)  # the rows that no file has claimed
    claimed = {found.source.number for found in matches.values()}
    for rows in rows_with.values():
        for row in rows:
            if row.number not in claimed:
                named[row.file.place[:PART]][row.number] = row
    others = []
    for photo, content in enumerate(contents):
        if not content or photo in matches:
            continue
        namesakes = named.get(place_of(catalog.paths[photo].rpartition("/")[2]), {})
        if not (namesakes or content in rows_with):
            continue
        file = known(catalog, photo)
        if before := _before_its_edit(namesakes.values(), file, content, describe, content in rows_with):
            matches[photo] = Match(before, namesakes.pop(before.number))
        else:
            others.append((photo, file, content, namesakes))
    for photo, file, content, namesakes in others:
        if source := original_of(file, content, rows_with.get(content, []), describe):
            here = place_of(file.path), content
            matches[photo] = Match(
                source, next((row for row in namesakes.values() if row.file[:2] == here), None)
            )
        elif source := _kept_elsewhere(namesakes.values(), file, content, describe):
            matches[photo] = Match(source, None)
    return matches


def _same_files(rows: Sequence[Row], files: Mapping[int, Known], describe: Describer) -> dict[int, Match]:
    """Pairs identical files with their rows: as unchanged, by inode, by place, as renamed within a folder."""
    matches: dict[int, Match] = {}
    left = {row.number: row for row in rows}
    traits = {photo: Traits(place_of(file.path), b"", file.stamp) for photo, file in files.items()}

    def pair(trait: Callable[[Traits], object], fits: Callable[[Row, int], bool] = lambda *_: True) -> None:
        waiting = defaultdict(list)
        for row in left.values():
            waiting[trait(row.file)].append(row)
        for photo, file in traits.items():
            if photo in matches or trait(file) is None:
                continue
            if alike := [row for row in waiting[trait(file)] if row.number in left and fits(row, photo)]:
                row = max(alike, key=lambda row: (_nearness(file.place, row), row.mark))
                unchanged = (row.file.place, row.file.stamp, row.missed) == (file.place, file.stamp, None)
                matches[photo] = Match(
                    row, left.pop(row.number), unchanged and bool(row.file.sketch or not row.mark)
                )

    def is_current(row: Row, photo: int) -> bool:
        return not row.is_outdated_for(files[photo].path)

    def has_moved(row: Row, photo: int) -> bool:
        """A hard link shares the inode, and a file that returns from another drive may be given it again."""
        if row.file.place == traits[photo].place:
            return is_current(row, photo)
        before = describe.files_with(row.file.content).get(row.file.place)
        is_link = before and inode_of(before.path) == row.file.inode
        return not is_link and (row.mark >= 0 or is_current(row, photo))

    pair(lambda file: (file.place, file.stamp))
    if left and len(matches) < len(files):
        traits = {photo: describe.whereabouts(file, b"") for photo, file in files.items()}
        pair(lambda file: file.inode, has_moved)
        pair(lambda file: file.place, is_current)
        pair(lambda file: file.place[PART:], is_current)
    return matches


def _before_its_edit(
    namesakes: Iterable[Row], file: Known, content: bytes, describe: Describer, is_copy: bool
) -> Row | None:
    """In its place, or in its folder under a new path. Another picture can have its name and its time."""
    if not (rows := [row for row in namesakes if row.file.moment and row.file.content != content]):
        return None
    now = describe.outline(file, content)

    def is_edit_of(row: Row) -> bool:
        same_moment, in_place = row.file.moment == now.moment, row.file.place == now.place
        same_folder = now.folder is not None and row.file.folder == now.folder
        if not row.file.sketch:
            return same_moment and in_place and (same_folder or not row.file.folder)
        if not (in_place or (same_folder and not is_copy)):
            return False
        if not same_moment and describe.taken(content) is not None:
            return _looks_like(row, content, describe, _RETAGGED)
        is_likely = same_moment and in_place and same_folder and row.mark >= 0
        return _looks_like(row, content, describe, _RELATED if is_likely else _EDITED)

    return max(
        filter(is_edit_of, rows), key=lambda row: (row.file.folder == now.folder, row.mark), default=None
    )


def _kept_elsewhere(namesakes: Iterable[Row], file: Known, content: bytes, describe: Describer) -> Row | None:
    """Both moved and edited. It might as well be another version of the picture, so no rejection follows."""
    if not (rows := [row for row in namesakes if row.mark > 0 and row.file.sketch]):
        return None
    moment = describe.outline(file, content).moment
    for row in rows:
        if row.file.moment == moment and _looks_like(row, content, describe, _EDITED):
            before = describe.files_with(row.file.content).get(row.file.place)
            if not (before and before.is_there):
                return row
    return None


def _looks_like(row: Row, content: bytes, describe: Describer, least: float) -> bool:
    sketch = describe.sketch(content)
    return bool(sketch and row.file.sketch and likeness(row.file.sketch, sketch) >= least)
