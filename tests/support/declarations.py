"""Writes rankviz/ui/responses.d.ts from what Explore's endpoints return."""

import json
from pathlib import Path
from typing import get_type_hints

from msgspec import NODEFAULT
from msgspec import inspect as types
from starlette.responses import Response

import rankviz.ui.server.routes
from rankviz.ui.endpoints import ENDPOINTS
from rankviz.ui.explore.responses import Figure

COMMAND = "python -m tests.support.declarations"
FILE = Path(rankviz.ui.__file__).with_name("responses.d.ts")
PLAIN = {
    types.StrType: "string",
    types.IntType: "number",
    types.FloatType: "number",
    types.BoolType: "boolean",
    types.NoneType: "null",
}


def typescript(kind, interfaces):
    """Adds the interfaces that it names to `interfaces`."""

    def inner(part):
        return typescript(part, interfaces)

    match kind:
        case types.StructType(cls=cls) | types.DataclassType(cls=cls):
            if cls is not Figure:
                members = [
                    f"{one.name}{'?' if is_optional(one) else ''}: {inner(one.type)}" for one in kind.fields
                ]
                interfaces[cls.__name__] = members
            return cls.__name__
        case types.UnionType():
            return " | ".join(map(inner, kind.types))
        case types.LiteralType():
            return " | ".join(map(json.dumps, kind.values))
        case types.ListType() | types.VarTupleType():
            return f"({item})[]" if " | " in (item := inner(kind.item_type)) else f"{item}[]"
        case types.TupleType():
            return f"[{', '.join(map(inner, kind.item_types))}]"
        case types.DictType():
            return f"Record<string, {inner(kind.value_type)}>"
    return PLAIN[type(kind)]


def is_optional(field):
    """One that may be UNSET. A field with any other default is always sent."""
    return not field.required and field.default is field.default_factory is NODEFAULT


def declarations():
    """`Answers` has the actions with an answer of their own. Every other one answers with the state."""
    interfaces, queries, answers = {}, [], []
    for (kind, name), endpoint in sorted(ENDPOINTS.items()):
        if not endpoint.function.__module__.startswith("rankviz.ui.explore"):
            continue
        returned = get_type_hints(endpoint.function)["return"]
        answer = "unknown" if returned is Response else typescript(types.type_info(returned), interfaces)
        if kind == "query":
            in_path = endpoint.schema.__struct_fields__[:1] == ("id",)
            queries.append(f"[route: `{name}/${{string}}`]: {answer}" if in_path else f"{name}: {answer}")
        elif answer not in ("null", "unknown"):
            answers.append(f"{name}: {answer}")
    blocks = [
        "".join([f"interface {name} {{\n", *(f"  {member};\n" for member in members), "}\n"])
        for name, members in [*sorted(interfaces.items()), ("Queries", queries), ("Answers", answers)]
    ]
    return "\n".join([f"// Generated from explore/responses.py by `{COMMAND}`. Do not edit.\n", *blocks])


if __name__ == "__main__":
    FILE.write_text(declarations(), encoding="utf-8")
