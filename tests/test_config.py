import re
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.config import DEFAULT_DETECTOR, MAX_CONFIG_BYTES, Camera, Config
from roadmesh.domain.errors import InputError
from tests.support import refusal, rows

MANUAL = Path(__file__).parents[1] / "docs" / "configuration.md"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "site.yaml"


@pytest.fixture
def load(file):
    def load(text):
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Config.load(file)

    return load


def test_preset_sets_the_sampling_unless_that_is_given_and_a_camera_has_its_own_tiles():
    config = Config(preset="fast", tiles=True, cameras={"gate": {"tiles": False, "overhead": "always"}})
    assert (config.sampled_fps, config.overridden(preset="accurate").sampled_fps) == (3, 8)
    assert config.overridden(sample_fps=2).overridden(preset="accurate").sampled_fps == 2
    own = map(config.for_camera, ("gate", "yard"))
    assert [(one.tiles, one.overhead) for one in own] == [(False, "always"), (True, "auto")]


def test_the_manuals_example_means_what_it_says(load, tmp_path):
    config = load(re.search(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    assert (config.data, config.zone) == (tmp_path / "data", ZoneInfo("Europe/Berlin"))
    assert config.cameras == {
        "gate": Camera(at=(52.5163, 13.3777), bearing_deg=45),
        "yard": Camera(at=(52.517, 13.3889), detector="background"),
    }


def test_the_manual_lists_every_key():
    listed = set(re.findall(r"^\| `([a-z_]+)` \|", MANUAL.read_text(), re.MULTILINE))
    assert listed == {*Config.model_fields, *Camera.model_fields}


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n", "data:\ncameras:\ndetector: null\ndevice: ~"])
def test_what_is_left_empty_has_its_default(load, text):
    assert load(text) == Config()


@pytest.mark.parametrize("name", ["010", "7", "1.10", "no", "on", "12:30", "2026-03-01", "1_000", "Tor Süd"])
def test_a_cameras_name_is_kept_as_written(load, name):
    assert load(f"cameras:\n  {name}:\n").cameras == {name: Camera()}


def test_a_leading_zero_does_not_make_a_number_octal(load):
    camera = load("cameras: {a: {bearing_deg: 045, at: [050, -010]}}").cameras["a"]
    assert (camera.bearing_deg, camera.at) == (45, (50, -10))


@pytest.mark.parametrize("at", ["[50.1, -8.6]", "50.1, -8.6", "'50.1,-8.6'", "\n    - 50.1\n    - -8.6"])
def test_a_position_is_a_list_or_as_on_the_command_line(load, at):
    assert load(f"cameras:\n  a:\n    at: {at}").cameras["a"].at == (50.1, -8.6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_read(load, encoding):
    assert list(load("cameras:\r\n  Süd:\r\n".encode(encoding)).cameras) == ["Süd"]


def test_cameras_can_share_settings_through_an_anchor(load):
    config = load("cameras:\n  a: &pole {at: [1, 2], bearing_deg: 0}\n  b: {<<: *pole, bearing_deg: 180}")
    assert config.cameras["b"] == Camera(at=(1, 2), bearing_deg=180)


def test_paths_are_taken_from_the_files_folder_or_from_home(load, tmp_path):
    (tmp_path / "tuned").mkdir()
    (tmp_path / "background").mkdir()
    names = ["tuned", "./later", "~/mine", DEFAULT_DETECTOR, "background"]
    config = load(yaml.dump({"data": "~/d", "cameras": {name: {"detector": name} for name in names}}))
    assert config.data == Path.home() / "d"
    assert [config.cameras[name].detector for name in names] == [
        *map(str, (tmp_path / "tuned", tmp_path / "later", Path.home() / "mine")),
        *names[3:],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timzone: UTC", ": unknown key 'timzone'; did you mean timezone?"),
        ("cameras: {a: {lat: 1, lon: 2}}", ": cameras.a: unknown key 'lat'"),
        ("zookeeper:", ": unknown key 'zookeeper'; the keys are data, timezone"),
        ("timezone: Berlin", ": timezone: 'Berlin' is not a time zone"),
        ("device: gpu", ": device: 'gpu' should be 'auto', 'cpu' or 'cuda'"),
        ("sample_fps: 0", ": sample_fps: '0' should be greater than or equal to 0.5"),
        ("sample_fps: 2,5", ": sample_fps: '2,5' should be a valid number"),
        ("sample_fps: yes", ": sample_fps: 'yes' should be a valid number"),
        ("log_retention_days: nan", ": log_retention_days: 'nan' should be a finite number"),
        ("detector: ''", ": detector: is empty"),
        ('data: "C:\\temp"', ": data: 'C:\\temp' has a control character"),
        ("data: ~no-such-user/d", ": data: ~no-such-user is nobody's home folder"),
        ("cameras: {a: {at: [91, 0]}}", ": cameras.a.at: latitude 91 is out of range"),
        ("cameras: {a: {at: [nan, 0]}}", ": cameras.a.at: latitude nan is out of range"),
        ("cameras: {a: {at: [50,1, 8,6]}}", ": cameras.a.at: '50,1,8,6' is not LAT,LON"),
        ("cameras: {a: {at: {lat: 1, lon: 2}}}", ": cameras.a.at: should be [LAT, LON]"),
        ("cameras: {a: {bearing_deg: 361}}", ": cameras.a.bearing_deg: '361' should be less than"),
        ("cameras: [a, b]", ": cameras: should be a valid dictionary"),
        ("timezone=UTC", ": should be lines of `key: value`"),
        ("cameras:\n  a: {}\n  a: {}", ", line 3: not valid YAML: a is given twice"),
        ("cameras:\n\ta: {}", ", line 2: not valid YAML"),
        (
            "device:\xa0cpu\ndata: d",
            ", line 2: not valid YAML: mapping values are not allowed here; replace its",
        ),
        ("device: cpu\n---\ndevice: cuda", ", line 2: not valid YAML"),
        ("data: !!python/name:os.getcwd", ", line 1: not valid YAML"),
        ("sample_fps: !!int five", ", line 1: not valid YAML"),
        ("device: !!bool cpu", ", line 1: not valid YAML"),
        pytest.param("[" * 2000, ": nested too deeply", id="deep"),
        ("cameras: {Süd: }".encode("cp1252"), ": not UTF-8 text"),
        pytest.param(b"#" * (MAX_CONFIG_BYTES + 1), ": a configuration may be at most", id="huge"),
    ],
)
def test_a_fault_names_the_file_the_place_and_the_cause(load, file, text, message):
    with pytest.raises(InputError, match=re.escape(f"{file}{message}")):
        load(text)


def test_every_wrong_value_is_reported_at_once(load):
    with pytest.raises(InputError, match=r"device: .*\n.*sample_fps: "):
        load("device: gpu\nsample_fps: 0")


_KEYS = st.sampled_from([*Config.model_fields, *Camera.model_fields])
_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=8) | st.binary(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
)


@given(st.dictionaries(_KEYS, _VALUES, max_size=2).map(yaml.dump) | st.text("at:-[]{},&*!<? \n01"))
def test_any_file_is_loaded_or_refused_by_name(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(text)
    try:
        config = Config.load(path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert Config(**config.model_dump()) == config


def test_an_option_overrides_the_file_and_its_path_is_not_moved(load):
    config = load("sample_fps: 2\ntimezone: UTC\ndata: d").overridden(
        sample_fps=9, timezone=None, data=Path("e")
    )
    assert (config.sample_fps, config.timezone, config.data) == (9, "UTC", Path("e"))


def test_a_wrong_option_is_named_as_it_is_typed():
    with pytest.raises(InputError, match=r"^--sample-fps: 99\.0 should be less"):
        Config().overridden(sample_fps=99.0)
    with pytest.raises(InputError, match=r"^--timezone: 'Mars' is not a time zone"):
        Config().overridden(timezone="Mars")


def test_commands_take_the_folder_and_zone_from_the_file(file, tmp_path):
    assert f"{file}: No such file" in refusal("count", "--config", file)
    file.write_text("data: store\ntimezone: Asia/Tokyo")
    (tmp_path / "a.csv").write_text("plate,time,lat,lon\nAB12,2026-03-01T09:00,1,2\n")
    rows("import", tmp_path / "a.csv", "--config", file)
    (sighting,) = rows("sightings", "--data", tmp_path / "store")
    assert sighting["time"] == "2026-03-01T00:00:00.000Z"
