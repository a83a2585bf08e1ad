from pathlib import Path

import matplotlib
import numpy as np
import pytest

from roadmesh.domain.plates import plate_key
from roadmesh.inference import plate_head
from roadmesh.inference.text import Line
from training.drawing import Draughtsman
from training.fitting import Example, fit
from training.glyphs import Typeface


def drawn(count):
    """With a typeface and a seed that the head was not trained on."""
    face = Typeface(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans-Bold.ttf"))
    draughtsman = Draughtsman([face], seed=0)
    return [draughtsman.sample() for _ in range(count)]


def read(reader, strip):
    rows, columns, _ = strip.shape
    return reader.read(strip, [Line(np.array([columns, rows]) / 2, np.array([1.0, 0.0]), columns, rows)])[0]


def test_head_reads_more_drawn_plates_than_the_reader_alone(default_models, monkeypatch):
    samples = drawn(80)

    def right():
        return sum(plate_key(read(default_models.text_reader, s).text) == plate_key(t) for s, t in samples)

    with_head = right()
    monkeypatch.setattr(plate_head, "_SAY", 0)
    assert with_head >= right() + 4


def test_accents_and_the_choice_between_o_and_zero_are_kept():
    letters = np.zeros((5, len(plate_head.ALPHABET)), np.float32)
    for character, share in {"Ö": 0.6, "O": 0.3, "0": 0.1}.items():
        letters[2, plate_head.ALPHABET.index(character)] = share
    features = [np.zeros((channels, 1, 5), np.float32) for _, channels in plate_head.FEATURES.values()]
    step = plate_head.PlateHead().corrected(letters, features)[2]
    shares = step[[plate_head.ALPHABET.index(character) for character in "ÖO0"]]
    assert shares / shares.sum() == pytest.approx([0.6, 0.3, 0.1], abs=1e-3)


def test_training_writes_weights_like_those_that_are_loaded(default_models):
    reader, examples = default_models.text_reader, []
    for strip, text in drawn(2):
        ((scores, *features),) = reader.network.run([strip])
        examples.append(Example(plate_head.by_step(features), reader.letters(scores), text))
    weights = fit(examples)
    with np.load(plate_head.WEIGHTS) as stored:
        assert {name: each.shape for name, each in weights.items()} == {n: stored[n].shape for n in stored}
    assert all(np.isfinite(each).all() for each in weights.values()) and weights["out.weight"].any()
