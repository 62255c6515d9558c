"""Typed words that wait for a text model. It downloads beside the indexing, and only while they need it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from rankviz.encoders import Encoder
from rankviz.errors import printable
from rankviz.jobs import Job, Progress
from rankviz.ui.session.indexing import JobReport

Box = Literal["prompts", "filter"]


@dataclass(frozen=True)
class Awaited:
    texts: tuple[str, ...]
    encoder: Encoder
    use: Callable[[], None]


class Awaiting:
    def __init__(self) -> None:
        self.boxes: dict[Box, Awaited] = {}
        self.job: Job | None = None
        self._stopped = False

    def hold(self, box: Box, awaited: Awaited) -> None:
        """The same words again do not undo a Stop."""
        is_new = box not in self.boxes or self.boxes[box].texts != awaited.texts
        self.boxes[box] = awaited
        if is_new:
            self.resume()

    def release(self, box: Box) -> None:
        """A half-typed English word can look foreign, so a download ends with the need for it."""
        if self.boxes.pop(box, None) and not self.boxes:
            self.stop()

    def resume(self) -> None:
        previous, encoder = self.job, next(iter(self.boxes.values())).encoder
        if previous and previous.running and not self._stopped:
            return

        def work(progress: Progress) -> None:
            if previous:
                previous.wait()
            encoder.download(progress)

        self.job, self._stopped = Job(work), False

    def stop(self) -> None:
        if self.job:
            self.job.progress.cancel()
            self._stopped = True

    def end(self) -> Job | None:
        """Returns the download, to be waited for."""
        self.stop()
        self.boxes.clear()
        return self.job

    def arrived(self) -> list[Awaited]:
        """What can be used now. It waits no longer."""
        if not self.job or self.job.running:
            return []
        return [
            self.boxes.pop(box) for box, awaited in list(self.boxes.items()) if awaited.encoder.downloaded
        ]

    def report(self) -> JobReport | None:
        if not (self.boxes and (job := self.job)):
            return None
        return JobReport(not (self._stopped or job.error), job.error, job.progress.status)

    @property
    def notice(self) -> str | None:
        typed = " and ".join(f"“{' → '.join(filter(None, one.texts))}”" for one in self.boxes.values())
        return printable(f"{typed} will be used once the language model has arrived.") if typed else None
