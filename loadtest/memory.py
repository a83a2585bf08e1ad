"""Peak memory for a clip, and for one ten times as long with ten times as many different vehicles."""

from pathlib import Path
from tempfile import TemporaryDirectory

from loadtest.clips import drive_by, pick, write_video
from loadtest.harness import peak_rss_mb, show


def run(quick: bool) -> dict[str, float]:
    counts = (4, 48) if quick else (15, 158)  # The last vehicle takes a while to leave.
    with TemporaryDirectory() as folder:
        short, long = (peak_rss_mb(write_video(Path(folder, "clip.mp4"), drive_by(pick(n)))) for n in counts)
    show("roadmesh process", ("vehicles", "peak MB"), zip(counts, (short, long), strict=True))
    return {"peak_rss_mb": short, "long_peak_rss_mb": long, "growth": long / short}
