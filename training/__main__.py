"""Draws plates, trains the text reader's plate head on them, and writes its weights."""

import argparse
from pathlib import Path

import numpy as np
from rich.progress import track

from roadmesh.config import Config
from roadmesh.inference.models import Models
from roadmesh.inference.plate_head import WEIGHTS, by_step
from training.drawing import Draughtsman
from training.fitting import Example, fit
from training.glyphs import Typeface

_PLATES_PER_SEED = 2000

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("fonts", type=Path, nargs="+", help="TrueType or OpenType files")
parser.add_argument("--plates", type=int, default=32_000)
parser.add_argument("--out", type=Path, default=WEIGHTS)
arguments = parser.parse_args()

typefaces = [Typeface(path) for path in sorted(arguments.fonts, key=lambda path: path.name)]
reader, examples = Models(Config()).text_reader, []
for number in track(range(arguments.plates), "Drawing"):
    if number % _PLATES_PER_SEED == 0:
        draughtsman = Draughtsman(typefaces, 1 + number // _PLATES_PER_SEED)
    strip, text = draughtsman.sample()
    ((scores, *features),) = reader.network.run([strip])
    examples.append(Example(by_step(features).astype(np.float16), reader.letters(scores), text))
np.savez(arguments.out, allow_pickle=False, **fit(examples))
