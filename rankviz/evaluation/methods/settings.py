"""The settings that each method takes."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, inspect

from rankviz.errors import RankvizError

Count = Annotated[int, Meta(ge=1, le=1_000_000)]
Shift = Annotated[
    str, Meta(pattern=r"^\d{1,3}-\d\d$", description="two numbers such as 20-90, where 20 ranks lose 90%")
]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class ProbeSettings(Settings, frozen=True):
    validation_splits: Annotated[int, Meta(ge=1, le=5)] = 5  # used only where validation is small


class FinetuneSettings(Settings, frozen=True):
    epochs: Count | None = None
    keep_weights: bool | None = None  # by default, unless only a study asked for the run


class SampleSettings(Settings, frozen=True):
    samples: Annotated[int, Meta(ge=2, le=1_000_000)]


class TransferSettings(Settings, frozen=True):
    source: str  # the data set that the linear axis comes from


class RankSettings(Settings, frozen=True):
    ranks: Annotated[int, Meta(ge=2, le=256)] | None = None


class PhraseSettings(RankSettings, frozen=True):
    initial_context: bool = True
    context: Annotated[str, Meta(max_length=200)] = ""  # by default, a phrase for the attribute


class OrdinalSettings(RankSettings, frozen=True):
    shots: Count | None = None
    shift: Shift | None = None
    image: str | None = None  # an encoder to train end to end, in place of the frozen one
    epochs: Count | None = None
    keep_weights: bool | None = None  # by default, unless only a study asked for the run


class CoopSettings(OrdinalSettings, frozen=True):
    tune_ranks: bool = True
    tune_context: bool = True
    initial_context: bool = True
    context: Annotated[str, Meta(max_length=200)] = ""


class OrdinalClipSettings(CoopSettings, frozen=True):
    interpolation: Literal["linear", "inverse"] = "linear"
    base_ranks: Annotated[int, Meta(ge=2, le=256)] = 3


def read_settings(kind: type[Settings], options: Mapping[str, Any]) -> Settings:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    if unknown := options.keys() - fields.keys():
        raise RankvizError(f"This method has no setting “{min(unknown)}”.")
    values = {}
    for name, field in fields.items():
        wanted = _in_words(inspect.type_info(field.type))
        if name in options:
            try:
                values[name] = msgspec.convert(options[name], field.type, strict=False)
            except msgspec.ValidationError:
                raise RankvizError(f"The setting “{name}” takes {wanted}, not “{options[name]}”.") from None
        elif field.required:
            raise RankvizError(f"Give the setting “{name}” a value: {wanted}.")
    return kind(**values)


def _in_words(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType(types=[first, *_]):
            return _in_words(first)
        case inspect.Metadata(extra_json_schema={"description": description}):
            return str(description)
        case inspect.IntType(ge=int(least), le=int(most)):
            return f"a whole number from {least:,} to {most:,}"
        case inspect.IntType():
            return "a whole number"
        case inspect.FloatType():
            return "a number"
        case inspect.BoolType():
            return "true or false"
        case inspect.LiteralType(values=values):
            return " or ".join(map(str, values))
        case inspect.StrType(max_length=most):
            return f"text of at most {most} characters" if most else "a name"
    return "a value of its own type"
