"""The axis in progress as the page draws it. Every word of it is derived from the draft."""

from dataclasses import replace

from rankviz.axes.axis import Axis, Trust
from rankviz.axes.evidence import Evidence, Example
from rankviz.axes.presets import PRESETS, Preset
from rankviz.errors import counted, printable
from rankviz.ui.explore import responses
from rankviz.ui.session.session import Session


def axis_names(axis: Axis) -> tuple[str, str, str]:
    return printable(axis.title), printable(axis.low_name), printable(axis.high_name)


def describe_draft(session: Session) -> responses.Draft:
    draft, history = session.draft, session.drafts.history
    axis, given = draft.axis, draft.evidence
    preset = PRESETS.get(given.start.name) if given.start else None
    awaited = session.awaiting.boxes.get("prompts")
    first = [(pair.low, pair.high) for pair in given.prompts[:1]]
    trust = axis.trust
    figures = [_provenance(preset, axis.encoder, given)] if preset else []
    if draft.usable and (trust.measured or trust.held_out_srcc is not None):
        figures.append(str(replace(trust, asked=0)))
    notes = given.labels.notes if given.labels else ()
    # Under a preset's own name, a saved axis would hide that preset on the command line.
    save_as = f"My {axis.name}" if axis.name in PRESETS else axis.title
    return responses.Draft(
        *axis_names(axis),
        parts=[responses.BlendPart(printable(part.title), part.weight) for part in given.parts],
        step=history.step,
        empty=not (given.claims or awaited),
        open_end=draft.open_end,
        problem=draft.problem,
        low=_examples(given.low, axis.evidence.low),
        high=_examples(given.high, axis.evidence.high),
        words=responses.Words(
            *(map(printable, awaited.texts) if awaited else first[0] if first else ("", ""))
        ),
        extras=[] if draft.is_showcase else _extras(given),
        answers=len(given.answers),
        left_out=draft.left_out,
        remark=printable(axis.remark),
        alone=[
            responses.Alone(source=source, name=printable(given.describe(source)))
            for source in (axis.balance.leader, *axis.balance.outweighed)
            if source and axis.balance.outweighed
        ],
        preset=preset.name if preset and "start" not in axis.balance.outweighed else None,
        showcase=draft.is_showcase,
        figures=" ".join(figures),
        unit=printable(axis.head.unit) if axis.head else None,
        trust=" ".join([_in_plain_words(trust, bool(preset) and given.is_only_a_start), *notes])
        if draft.usable and not given.parts
        else "",
        view=given.view,
        face=given.face,
        chosen_faces=given.chosen_faces,
        face_names=responses.FaceNames(lowest=_face_name(axis.low_name), highest=_face_name(axis.high_name)),
        save_as=session.workspace.axes.free_name(save_as),
        can_undo=bool(history.past),
        can_redo=bool(history.future),
    )


def _examples(given: tuple[Example, ...], seen: tuple[Example, ...]) -> list[responses.Example]:
    """As the present view sees them. One that it cannot see stays on its end, and does not count."""
    keys, faces = {photo.key for photo in seen}, {photo.id: photo.face for photo in seen}
    return [
        responses.Example(
            id=photo.id,
            name=photo.name,
            face=photo.face if photo.key in keys else faces.get(photo.id, photo.face),
            counts=photo.id in faces,
        )
        for photo in given
    ]


def _face_name(end_name: str) -> str:
    superlatives = {"young": "Youngest", "old": "Oldest", "low": "Lowest", "high": "Highest"}
    return f"{superlatives.get(end_name.lower(), f'Most “{end_name}”')} face"


def _extras(evidence: Evidence) -> list[responses.Extra]:
    """The evidence that the two ends do not show."""
    extras = []
    if start := evidence.start:
        extras.append(("start", 0, f"Starts from: {start.name}"))
    if labels := evidence.labels:
        extras.append(("labels", 0, f"Labels: {labels.name}"))
    extras += [("prompt", at, f"{pair.low} → {pair.high}") for at, pair in enumerate(evidence.prompts) if at]
    for kind, count, noun in (
        ("answers", len(evidence.answers), "answer"),
        ("placements", len(evidence.placements), "placed photo"),
        ("chosen_faces", len(evidence.chosen_faces) if evidence.view == "faces" else 0, "chosen face"),
    ):
        if count:
            extras.append((kind, 0, counted(count, noun)))
    return [responses.Extra(*extra) for extra in extras]


def _in_plain_words(trust: Trust, is_preset: bool) -> str:
    answers = str(replace(trust, held_out_srcc=None, measured=""))
    if (srcc := trust.held_out_srcc) is not None:
        how = "closely" if srcc >= 0.8 else "roughly" if srcc >= 0.4 else "poorly"
        return f"It follows the labels {how}. {answers if trust.asked else ''}".strip()
    if not trust.asked and (is_preset or trust.measured):
        return "Not how you see it? Refine learns your taste from a few pairs."
    return answers


def _provenance(preset: Preset, encoder: str, evidence: Evidence) -> str:
    """Its SRCC is quoted only for the order that it was measured on."""
    if preset.vector is not None and preset.encoder != encoder:
        return "Rebuilt from its prompts for this encoder, and not measured."
    if not evidence.is_only_a_start:
        return f"The {preset.name} preset's terms: {preset.terms}"
    measured = "Not measured in this view." if evidence.view != preset.view else preset.measured_on
    return f"{preset.made_from} Terms: {preset.terms} {measured}"
