"""Share a device that serves one thread at a time."""

import threading
from collections.abc import Callable
from typing import Any

from torch.overrides import TorchFunctionMode

_turn = threading.RLock()


class OneAtATime(TorchFunctionMode):
    """Each torch call takes the process's one lock, so that hours of training do not hold up indexing."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        with _turn:
            return function(*args, **kwargs or {})
