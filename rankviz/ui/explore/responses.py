"""What Explore's endpoints answer. The page's responses.d.ts is generated from these."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from rankviz.axes.evidence import FaceRule, Source, View
from rankviz.jobs import Status
from rankviz.ui.session.awaiting import Box
from rankviz.ui.session.indexing import JobReport
from rankviz.ui.session.marking import MarkChange
from rankviz.ui.session.narrowing import FaceKey, WantedFilter

# Photos


class AgeWords(Struct):
    """Ever longer: for the strip, for a tile, and in full."""

    caption: str
    label: str
    text: str


class Photo(Struct):
    """`id` names its content, and `file` its file. `stack` is how many frames its stack holds."""

    id: str
    file: str
    name: str
    face: int | None
    position: int | None
    percentile: float | None
    estimate: float | None
    age: AgeWords | UnsetType = UNSET
    stack: int | UnsetType = UNSET


class PlacedPhoto(Photo):
    """One from a window on the order, or from the strip."""

    position: int


class MarkedFile(Struct):
    file: str
    id: str | None


class MarkStep(Struct):
    photo: MarkedFile
    count: int
    spared: int
    axis_step: int


class MarksState(Struct):
    """Small for any album. A page that cannot catch up from `change` asks for all the marks."""

    version: str
    change: MarkChange | None
    undo: MarkStep | None


class AllMarks(Struct):
    version: str
    marks: dict[str, Literal[-1, 0, 1]]


# Albums


class Folder(Struct):
    name: str
    path: str


class FolderListing(Struct):
    path: str
    parent: str | None
    folders: list[Folder]


class Album(Folder):
    photos: int
    sorted: int
    skipped: int
    absent: int  # of those, the ones that are only in the cloud


class StoredAlbum(Folder):
    photos: int
    dropped: bool
    examples: bool
    in_reach: bool


class Stored(Struct):
    sizes: list[tuple[str, int]]
    albums: list[StoredAlbum]


class SkippedFile(Struct):
    name: str
    reason: str


class Skipped(Struct):
    files: list[SkippedFile]
    more: int
    absent_bytes: int


class NewDrop(Struct):
    drop: str
    suffixes: list[str]
    otherwise: str


class Drop(Struct):
    name: str
    expected: int
    arrived: int
    refused: int
    missing: int
    has_photos: bool
    ended: bool


class NearMiss(Struct):
    """A photo that passes at this strictness."""

    id: str
    name: str
    strictness: float


class Person(Struct):
    """Unnamed, they go by their faces."""

    name: str
    faces: list[FaceKey]
    photos: int


class People(Struct):
    offered: list[Person]
    searched: bool


class Picks(Struct):
    """`orders` are those made by hand: when each was last changed, and its number of photos."""

    best: int
    variety: float
    most: int
    shown: bool
    by_hand: bool
    orders: list[tuple[float, int]]


class Narrowing(Struct):
    picks: Picks
    person: Person | None
    seeks_faces: bool
    seeks_junk: bool
    junk: dict[str, int]  # empty until it is found
    to_reject: int
    wanted: WantedFilter
    caption: str
    near_misses: list[NearMiss]
    filtering: bool
    axis_name: str | None
    passing: int
    undated: int
    stack: bool
    folded: bool
    marks_pending: bool
    problem: str | None


class FilterChoices(Struct):
    """A folder is its value and its name. The dates are the first and the last."""

    folders: list[tuple[str, str]]
    dates: tuple[str, str] | None
    stars: list[int]
    rated_by_user: bool
    keywords: list[str]
    people: list[str]


# Axes


class AxisNames(Struct):
    name: str
    low_name: str
    high_name: str


class SheetTile(Struct):
    id: str | None  # None once the photo is no longer indexed
    face: int | None
    percentile: float
    caption: str
    has_lower: bool
    has_higher: bool


class Pinned(AxisNames):
    title: str
    strip: list[SheetTile]
    footer: str
    problem: str


class Example(Struct):
    id: str
    name: str
    face: int | None
    counts: bool


class Words(Struct):
    low: str
    high: str


class Extra(Struct):
    kind: str
    index: int
    text: str


class Alone(Struct):
    source: Source
    name: str


class FaceNames(Struct):
    lowest: str
    highest: str


class BlendPart(Struct):
    name: str
    weight: float


class Reason(BlendPart):
    percentile: float | None


class Draft(AxisNames):
    parts: list[BlendPart]
    step: int
    empty: bool
    open_end: Literal["low", "high"] | None
    problem: str | None
    low: list[Example]
    high: list[Example]
    words: Words
    extras: list[Extra]
    answers: int
    left_out: str
    remark: str
    alone: list[Alone]
    preset: str | None
    showcase: bool
    figures: str
    unit: str | None
    trust: str
    view: View
    face: FaceRule
    chosen_faces: dict[str, int]
    face_names: FaceNames
    save_as: str
    can_undo: bool
    can_redo: bool


class Preset(Struct):
    name: str
    title: str
    about: str


class Encoder(Struct):
    name: str
    usual: str
    shown: bool
    has_text: bool


class Refining(Struct):
    pair: list[Photo]
    can_undo: bool


class Figure(Struct):
    """Plotly's own format."""

    data: list[dict[str, Any]]
    layout: dict[str, Any]


class Comparison(Struct):
    summary: str
    figure: Figure


# Exports


class ExportCount(Struct):
    count: int
    notes: list[str]
    faceless: int
    star_cuts: tuple[float, ...]
    has_ages: bool


class SidecarChange(Struct):
    name: str
    before: int | None
    after: int | None
    action: Literal["create", "update", "keep", "same", "unreadable"]
    reason: str


class SidecarPlan(Struct):
    counts: dict[str, int]
    changes: list[SidecarChange]


class Export(Struct):
    """A problem is a file's name and the reason."""

    kind: str
    notes: list[str]
    token: str
    running: bool
    finished: bool
    error: str | None
    status: Status
    download: str | None
    written: int
    problem_count: int
    problems: list[tuple[str, str]]
    plan: SidecarPlan | None


# The whole screen


class Hosted(Struct):
    note: str
    has_album: bool
    on_shared_album: bool


class State(Struct, kw_only=True):
    """`order` changes whenever the order does. Only a visitor gets `hosted`; only forgetting, `outcome`."""

    album: Album | None = None
    narrowing: Narrowing | None = None
    order: str = ""
    revision: int = 0
    count: int = 0
    files: int = 0
    faceless: int = 0
    ranked: bool = False
    lack: str = ""
    strip: list[PlacedPhoto] = []
    sheet: list[Pinned] = []
    sheet_tiles: int = 0
    sheet_footer: bool = True
    job: JobReport | None
    export: Export | None
    notice: str | None
    awaiting: list[Box]  # those whose words wait for the language model
    marks: MarksState
    encoder: Encoder
    draft: Draft
    refining: Refining | None
    recent: list[Folder]
    dropped: list[Drop]
    forgettings: int
    saved: list[str]
    presets: list[Preset]
    upload_limit: int
    hosted: Hosted | UnsetType = UNSET
    outcome: str | UnsetType = UNSET
