"""Where heavy work runs: on this machine's threads, or on a Ray cluster."""

import logging
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from rankviz.errors import RankvizError
from rankviz.jobs import Cancelled, usable_cores

Result = TypeVar("Result")
_MOST_THREADS = 16  # more only wait for the interpreter
_RETRIES = 10


class Here:
    remote = False
    has_gpus = False  # a GPU here is found by the encoders

    @property
    def slots(self) -> int:
        """How many calls to keep running."""
        return min(usable_cores(), _MOST_THREADS)

    def call(
        self,
        function: Callable[..., Result],
        *arguments: Any,
        gpu_share: float = 0,
        check: Callable[[], None],
    ) -> Result:
        return function(*arguments)


class RayCluster(Here):
    """Calls block a local thread while a worker does the work. Ray runs a killed worker's call again."""

    remote = True

    def __init__(self, address: str) -> None:
        if address == "local":  # Ray would start a cluster of its own, which is slower than threads
            raise RankvizError("Give --ray the address of a running cluster, or leave it out.")
        try:
            import ray
        except ImportError:
            raise RankvizError('--ray needs Ray: in the checkout, run pip install -e ".[ray]".') from None
        try:
            ray.init(address, ignore_reinit_error=True, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError) as error:
            raise RankvizError(f"Could not reach a Ray cluster at {address}: {error}") from None
        # By default a worker that used a GPU exits after one call, and would load the model every time.
        self._ray, self._remote_call = ray, ray.remote(max_calls=0)(_called)
        self.has_gpus = bool(ray.cluster_resources().get("GPU"))

    @property
    def slots(self) -> int:
        return 2 * max(1, int(self._ray.cluster_resources().get("CPU", 1)))

    def call(
        self,
        function: Callable[..., Result],
        *arguments: Any,
        gpu_share: float = 0,
        check: Callable[[], None],
    ) -> Result:
        sendable = [list(value) if isinstance(value, Iterator) else value for value in arguments]
        task = self._remote_call.options(num_gpus=gpu_share * self.has_gpus, max_retries=_RETRIES)
        try:
            running = task.remote(function, sendable)
            while not self._ray.wait([running], timeout=0.5)[0]:
                check()
            return self._ray.get(running)
        except Cancelled:
            self._ray.cancel(running, force=True)
            raise
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except self._ray.exceptions.RayError as error:
            raise RankvizError(
                f"The Ray cluster failed ({type(error).__name__}). Finished work is kept."
            ) from error


def _called(function: Callable[..., Result], arguments: list[Any]) -> Result:
    return function(*arguments)


HERE = Here()


def place_for(ray: str | None) -> Here:
    return RayCluster(ray) if ray else HERE
