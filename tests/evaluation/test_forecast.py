from rankviz.evaluation.forecast import Forecast, TimeLeft
from rankviz.evaluation.results import Cell

PROBE, TRAINING = (Cell("data", "encoder", method, "quick", 0) for method in ("linear", "finetune"))


def test_quick_results_do_not_promise_that_slow_ones_are_quick():
    now = 0
    forecast = Forecast([PROBE] * 3 + [TRAINING] * 3, lambda: now)
    now = 2
    forecast.finished(PROBE)
    assert forecast.left() == TimeLeft(4, at_least=True)
    now = 6
    forecast.finished(PROBE)
    forecast.finished(PROBE)
    assert forecast.left(TRAINING, step_seconds=500) == TimeLeft(500, at_least=True)
    now = 606
    forecast.finished(TRAINING)
    now = 706
    assert forecast.left(TRAINING) == TimeLeft(1100, at_least=False)
    assert forecast.left(TRAINING, step_seconds=900) == TimeLeft(1500, at_least=False)
