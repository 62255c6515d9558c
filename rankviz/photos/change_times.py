"""When a file last changed in any way. On Windows `st_ctime` is its creation, so NTFS is asked instead."""

import ctypes
import functools
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

IS_WINDOWS = os.name == "nt"
_LIST_DIRECTORY, _READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _BACKUP_SEMANTICS = 1, 0x80, 7, 3, 0x02000000
_BASIC_INFO, _FULL_DIRECTORY_INFO = 0, 14
_BASIC = struct.Struct("<24xq8x")  # FILE_BASIC_INFO: ChangeTime
_ENTRY = struct.Struct("<I28xq20xI4x")  # FILE_FULL_DIR_INFO: NextEntryOffset, ChangeTime, FileNameLength


def change_times(folder: str) -> dict[str, int]:
    """By name, without opening any file. Empty where `st_ctime` says it."""
    times: dict[str, int] = {}
    if IS_WINDOWS:
        buffer = ctypes.create_string_buffer(1 << 16)
        with _opened(folder, _LIST_DIRECTORY) as handle:
            while _kernel().GetFileInformationByHandleEx(handle, _FULL_DIRECTORY_INFO, buffer, len(buffer)):
                entries, place, step = buffer.raw, 0, 1
                while step:
                    step, changed, length = _ENTRY.unpack_from(entries, place)
                    start = place + _ENTRY.size
                    times[entries[start : start + length].decode("utf-16-le", "surrogatepass")] = changed
                    place += step
    return times


def change_time(file: str) -> int | None:
    if not IS_WINDOWS:
        return None
    buffer = ctypes.create_string_buffer(_BASIC.size)
    with _opened(file, _READ_ATTRIBUTES) as handle:
        _kernel().GetFileInformationByHandleEx(handle, _BASIC_INFO, buffer, len(buffer))
    return int(_BASIC.unpack(buffer.raw)[0])


@contextmanager
def _opened(path: str, access: int) -> Iterator[ctypes.c_void_p]:
    """If it cannot be opened, each call on the handle fails and no time is found."""
    handle = ctypes.c_void_p(
        _kernel().CreateFileW(path, access, _SHARE_ALL, None, _OPEN_EXISTING, _BACKUP_SEMANTICS, None)
    )
    try:
        yield handle
    finally:
        _kernel().CloseHandle(handle)


@functools.cache
def _kernel() -> Any:
    kernel = ctypes.WinDLL("kernel32")  # type: ignore[attr-defined,unused-ignore]
    kernel.CreateFileW.restype = ctypes.c_void_p
    return kernel
