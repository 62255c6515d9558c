"""Results and study sections as CSV, LaTeX, text and one self-contained HTML page."""

import base64
import csv
import io
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.resources import files

from rankviz.errors import RankvizError, printable
from rankviz.evaluation.latex import latex_tables
from rankviz.evaluation.methods import METHODS
from rankviz.evaluation.methods.settings import SampleSettings
from rankviz.evaluation.rendering import html_section
from rankviz.evaluation.results import Result
from rankviz.evaluation.sections import Chart, Figure, Section, Table, chart, metric_figure, plain, titled
from rankviz.evaluation.studies.rankability import published_srcc
from rankviz.export.table import cell_as_text
from rankviz.photos.destination import format_of, opened
from rankviz.store.index import Store

_METRICS = "srcc mae ordinality srcc_low srcc_high kendall mae_argmax accuracy accuracy_argmax".split()  # noqa: SIM905
_MOST_CHARTED = 40


@dataclass(frozen=True)
class Report:
    """What `evaluate` found.

    Attributes:
        results: A `Result` for each data set, encoder, method and choice of settings.
        study_sections: The tables and figures of the studies that were asked for.
        store: Where the HTML page gets its thumbnails.

    Example:
        >>> report = rankviz.evaluate("sample", methods="ridge")
        >>> [(row["dataset"], row["method"]) for row in report.rows()]
        [('sample', 'ridge')]
        >>> report.save("report.html")
    """

    results: list[Result]
    study_sections: list[Section]
    store: Store

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.results))

    def rows(self) -> list[dict[str, object]]:
        """A dictionary for each result, with the CSV's columns. `pandas.DataFrame` takes the list."""
        return [
            {"dataset": result.dataset, "encoder": result.cell.encoder, "method": result.cell.method}
            | {name: result.metrics.get(name) for name in _METRICS}
            | {
                f"{name}_sd": result.metrics.get(f"{name}_sd")
                for name in _METRICS
                if not name.startswith("srcc_")
            }
            | {"published_srcc": published_srcc(result), "differs_from_paper": " ".join(result.differs)}
            | {"budget": _budget(result), "seed": result.cell.seed, "settings": result.settings}
            | {name: result.sizes.get(name) for name in ("train", "val", "test", "folds")}
            | {"left_out": _left_out(result), "notes": " ".join(result.notes), "selected": _selected(result)}
            | {"seconds": result.seconds, "versions": _versions(result), "error": result.error}
            for result in self.results
        ]

    def csv(self) -> str:
        """`rows` under a header, with numbers rounded to six places."""

        def text(value: object) -> object:
            return (
                cell_as_text(printable(value))
                if isinstance(value, str)
                else round(value, 6)
                if isinstance(value, float)
                else value
            )

        rows, buffer = self.rows(), io.StringIO()
        csv.writer(buffer, lineterminator="\n").writerows(
            [*map(list, rows[:1]), *(map(text, row.values()) for row in rows)]
        )
        return buffer.getvalue()

    def summary(self) -> Table:
        """Every result's main figures, beside the published SRCC."""
        ordinal = any("ordinality" in result.metrics for result in self.results)
        extra = {"kendall": "Kendall's τ", "mae": "MAE"} | (
            {"accuracy": "accuracy (%)", "ordinality": "ordinality (%)"} if ordinal else {}
        )
        rows: list[list[str | Figure]] = []
        for result in self.results:
            cell, metrics = result.cell, result.metrics
            interval = f"[{metrics['srcc_low']:.2f}, {metrics['srcc_high']:.2f}]" if metrics else ""
            srcc = Figure(metrics.get("srcc"), published_srcc(result), bool(result.differs), interval)
            figures = [metric_figure(metrics, name) for name in extra]
            method = f"{cell.method} {result.settings}".strip()
            rows.append(
                [
                    result.dataset,
                    cell.encoder,
                    method,
                    _budget(result) or "–",
                    "failed" if result.error else srcc,
                    *figures,
                ]
            )
        return Table(
            "All results", ["data set", "encoder", "method", "budget", "SRCC [95%]", *extra.values()], rows
        )

    def sections(self) -> list[Section]:
        """What the studies show first, then every result, then how each was made."""
        return [*self.study_sections, *self._overview(), self.summary(), *self.details()]

    def _overview(self) -> Iterator[Chart]:
        shown = [
            result
            for result in self.results
            if not result.error and METHODS[result.cell.method].settings is not SampleSettings
        ]
        if 1 < len(shown) <= _MOST_CHARTED:
            names = [plain(f"{r.dataset} · {r.cell.encoder} · {r.cell.method} {r.settings}") for r in shown]
            found = [result.metrics for result in shown]
            error = {
                "array": [m["srcc_high"] - m["srcc"] for m in found],
                "arrayminus": [m["srcc"] - m["srcc_low"] for m in found],
            }
            ours = {
                "name": "ours, with its 95% interval",
                "x": [m["srcc"] for m in found],
                "error_x": error | {"thickness": 1},
            }
            theirs = {
                "name": "published",
                "x": list(map(published_srcc, shown)),
                "marker": {"symbol": "diamond-open", "size": 10},
            }
            drawn = (ours, theirs) if any(map(published_srcc, shown)) else (ours,)
            traces = [trace | {"y": names, "mode": "markers"} for trace in drawn]
            yield chart(
                "SRCC at a glance",
                traces,
                titled("test SRCC"),
                {"autorange": "reversed"},
                height=120 + 28 * len(shown),
                showlegend=True,
            )

    def details(self) -> Iterator[Table]:
        """What failed, the sizes of the splits, and what validation chose."""

        def name(result: Result) -> str:
            cell = result.cell
            return f"{result.dataset}, {cell.encoder}, {cell.method} {result.settings}".strip()

        done = [result for result in self.results if not result.error]
        if failed := [result for result in self.results if result.error]:
            yield Table(
                "Failed", ["result", "why"], [[name(result), result.error or ""] for result in failed]
            )
        data: dict[tuple[str, ...], dict[str, None]] = {}
        for r in done:
            sizes = "{train:,}/{val:,}/{test:,}".format(**r.sizes)
            about = data.setdefault((r.dataset, sizes, str(r.sizes["folds"]), _left_out(r)), {})
            about.update(dict.fromkeys([*r.differs, *r.notes]))
        if done:
            columns = ["data set", "train / val / test", "folds", "left out", "notes on its results"]
            yield Table("Data", columns, [[*facts, " ".join(notes)] for facts, notes in data.items()])
            rows: list[list[str | Figure]] = [
                [name(r), str(r.cell.seed), _selected(r), f"{r.seconds:.1f}"] for r in done
            ]
            versions = "; ".join(dict.fromkeys(map(_versions, done)))
            yield Table("Chosen on validation", ["result", "seed", "chosen", "seconds"], rows, versions)

    def latex(self) -> str:
        """The studies' tables and the summary, for booktabs and graphicx."""
        tables = [section for section in self.study_sections if isinstance(section, Table)]
        return latex_tables([*tables, self.summary()])

    def body(self, photo_url: Callable[[str], str]) -> str:
        """HTML for the sections. A chart is a `.chart` whose `data-figure` holds its Plotly figure."""
        return "\n".join(html_section(section, photo_url) for section in self.sections())

    def _inline(self, id: str) -> str:
        jpeg = self.store.thumbnail(bytes.fromhex(id)) or b""
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"

    def _repr_html_(self) -> str:
        """For notebooks: the tables and strips. Charts need a script, so they are only in `html`."""
        style = (files("rankviz.evaluation") / "report.css").read_text(encoding="utf-8")
        body = "".join(html_section(s, self._inline) for s in self.sections() if not isinstance(s, Chart))
        # A notebook would otherwise typeset whatever lies between two dollar signs.
        return f'<style>{style}</style><div class="report tex2jax_ignore mathjax_ignore">{body}</div>'

    def html(self) -> str:
        """One page that needs no network: charts, styles and thumbnails are inside it."""
        here, plotly = files("rankviz.evaluation"), files("plotly") / "package_data" / "plotly.min.js"
        parts = {"style": here / "report.css", "plotly": plotly}
        filling = {name: file.read_text(encoding="utf-8") for name, file in parts.items()} | {
            "body": self.body(self._inline)
        }
        return re.sub(
            r"\{\{(\w+)\}\}",
            lambda slot: filling[slot[1]],
            (here / "report.html").read_text(encoding="utf-8"),
        )

    def render(self, format: str) -> bytes:
        """The file's bytes, in UTF-8. `format` is csv, tex or html."""
        writers = {"csv": self.csv, "tex": self.latex, "html": self.html}
        if format not in writers:
            raise RankvizError("Save a report with a name that ends in .csv, .tex or .html.")
        return writers[format]().encode()

    def save(self, file: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the report to a file.

        Args:
            file: Where to write it.
            format: csv, tex or html. By default, the file's ending.
        """
        data = self.render(format_of(file, format, "csv"))
        with opened(file) as stream:
            stream.write(data)


def _budget(result: Result) -> str:
    return result.cell.budget if METHODS[result.cell.method].has_budget else ""


def _left_out(result: Result) -> str:
    return "; ".join(f"{count:,} {reason}" for reason, count in result.left_out.items())


def _selected(result: Result) -> str:
    def one(selection: dict[str, object]) -> str:
        return ", ".join(
            f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
            for name, value in selection.items()
        )

    return " | ".join(map(one, result.selections))


def _versions(result: Result) -> str:
    return ", ".join(f"{name} {version}" for name, version in result.versions.items())
