"""Download progress, driven by the Hub client's own reporters."""

from types import SimpleNamespace

import pytest
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter
from huggingface_hub.utils.tqdm import _get_progress_bar_context

from rankviz.encoders.hub import hub_file
from rankviz.jobs import Progress

MB = 10**6


def by_xet(tqdm_class):
    with XetDownloadProgressReporter(
        reconstruction_desc="", total=605 * MB, log_level=0, tqdm_class=tqdm_class
    ) as reporter:
        for received, written in ((100, 0), (400, 300), (610, 300), (610, 605)):
            report = SimpleNamespace(
                total_bytes=605 * MB,
                total_bytes_completed=written * MB,
                total_transfer_bytes_completed=received * MB,
                total_bytes_completion_rate=1.0,
                total_transfer_bytes_completion_rate=1.0,
            )
            reporter.update_progress(report)


def by_http(tqdm_class):
    """Resumed at 100 MB. The client reports each chunk both as written and as received."""
    options = {"total": 605 * MB, "initial": 100 * MB, "tqdm_class": tqdm_class}
    with _get_progress_bar_context(desc="", log_level=0, **options) as bar:
        for chunk in (300 * MB, 205 * MB):
            bar.update(chunk)
            bar.update_transfer(chunk)


@pytest.mark.parametrize(
    ("transfer", "steps"), [(by_xet, [0, 100, 300, 400, 605]), (by_http, [0, 100, 400, 605])]
)
def test_a_download_counts_each_byte_once(monkeypatch, transfer, steps):
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download", lambda *_, tqdm_class, **__: transfer(tqdm_class) or "file"
    )
    seen = []
    hub_file("nobody/nothing", "weights", progress=Progress(seen.append))
    assert list(dict.fromkeys(status.done for status in seen)) == steps
    assert seen[-1].total == 605
