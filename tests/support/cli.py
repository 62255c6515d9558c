import csv
import io

import pytest

from rankviz.cli import main


def run(capsys, *arguments):
    """Exit status or message, stdout as rows, and stderr."""
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    printed = capsys.readouterr()
    return stop.value.code, list(csv.DictReader(io.StringIO(printed.out))), printed.err
