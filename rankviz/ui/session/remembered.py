"""Values that outlast a restart, as JSON among the workspace's settings."""

from contextlib import suppress
from typing import Generic, TypeVar

import msgspec

from rankviz.axes.axis import pack_array, unpack_array
from rankviz.store.workspace import Settings

Value = TypeVar("Value")


class Remembered(Generic[Value]):
    def __init__(self, settings: Settings, key: str, kind: type[Value]) -> None:
        self._settings, self._key, self._kind = settings, key, kind

    def get(self) -> Value | None:
        if data := self._settings.get(self._key):
            with suppress(msgspec.MsgspecError):  # written by another version
                return msgspec.json.decode(data, type=self._kind, dec_hook=unpack_array)
        return None

    def put(self, value: Value) -> None:
        self._settings.put(self._key, msgspec.json.encode(value, enc_hook=pack_array))
