"""The table and the plot of accuracy against speed."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

_LISTED = 24
_NAME_CHARS = 70
_AXES = {
    "average_precision": "Average precision at IoU 0.5",
    "plate_accuracy": "Share of pictures with the right plate",
    "plate_f1": "F1 of plates",
    "count_accuracy": "Accuracy of the count",
    "pictures_per_s": "Pictures a second",
    "times_real_time": "Times real time",
}


@dataclass(frozen=True)
class Trial:
    choices: Mapping[str, object]
    figures: Mapping[str, float] = field(default_factory=dict)
    """Accuracy first, and speed last. None if it failed."""
    failure: str | None = None

    @property
    def point(self) -> tuple[float, float]:
        """Speed and accuracy."""
        accuracy, *_, speed = self.figures.values()
        return speed, accuracy


def is_best(trial: Trial, trials: Sequence[Trial]) -> bool:
    """No other is at least as good in both ways, and better in one."""
    if not trial.figures:
        return False
    speed, accuracy = trial.point
    others = (other.point for other in trials if other.figures and other.point != trial.point)
    return not any(faster >= speed and better >= accuracy for faster, better in others)


def table(trials: Sequence[Trial]) -> list[dict[str, object]]:
    choices = dict.fromkeys(key for trial in trials for key in trial.choices)
    figures = dict.fromkeys(key for trial in trials for key in trial.figures)
    return [
        {"variant": number}
        | choices
        | {key: _text(value) for key, value in trial.choices.items()}
        | figures
        | {key: round(value, 4) for key, value in trial.figures.items()}
        | {"best": is_best(trial, trials), "failure": trial.failure}
        for number, trial in enumerate(trials, 1)
    ]


def plot(trials: Sequence[Trial], title: str) -> bytes:
    """A PNG. Points are numbered as in the table. At least one trial must have figures."""
    scored = [(number, trial) for number, trial in enumerate(trials, 1) if trial.figures]
    best = [(number, trial) for number, trial in scored if is_best(trial, trials)]
    figure = Figure(figsize=(7, 5), dpi=130)
    axes = figure.subplots()
    axes.plot(*zip(*sorted(trial.point for _, trial in best), strict=True), color="tab:blue", linewidth=1)
    listed = dict(scored if len(scored) <= _LISTED else best[:_LISTED])
    varying = [key for key in table(trials)[0] if len({str(t.choices.get(key)) for t in trials}) > 1]
    for number, trial in scored:
        named = ", ".join(f"{key} {_text(trial.choices[key])}" for key in varying if key in trial.choices)
        axes.scatter(
            *trial.point,
            color="tab:blue" if (number, trial) in best else "darkgrey",
            label=f"{number}: {named or trial.choices['pipeline']}"[:_NAME_CHARS] if number in listed else "",
            zorder=2,
        )
        axes.annotate(str(number), trial.point, xytext=(5, 5), textcoords="offset points")
    accuracy, *_, speed = scored[0][1].figures
    axes.set(xlabel=_AXES[speed], ylabel=_AXES[accuracy])
    speeds = [trial.point[0] for _, trial in scored]
    if max(speeds) > 10 * min(speeds):
        axes.set_xscale("log")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(0.1)
    axes.grid(alpha=0.3)
    axes.set_title(title, parse_math=False)
    legend = axes.legend(
        loc="upper left",
        bbox_to_anchor=(0, -0.13),
        frameon=False,
        title="Blue: no other is better in both ways",
    )
    legend.set_alignment("left")
    for text in legend.get_texts():
        text.set_parse_math(False)
    figure.savefig(png := io.BytesIO(), format="png", bbox_inches="tight")
    return png.getvalue()


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
