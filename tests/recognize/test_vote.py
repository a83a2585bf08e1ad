from hypothesis import given
from hypothesis import strategies as st

from roadmesh.recognize.vote import Ballot, same_plate, vote

PLATES = st.lists(st.sampled_from("ABCDEFGHJKLM23456789"), min_size=6, max_size=8, unique=True).map("".join)


def read(text, confidence=0.95, weight=1.0):
    return Ballot(text, (confidence,) * len(text), weight)


@given(PLATES, st.permutations(range(6)))
def test_plate_is_recovered_though_every_read_has_a_wrong_character(plate, places):
    assert vote([read(f"{plate[:at]}X{plate[at + 1 :]}") for at in places[:3]]).text == plate


@given(PLATES, st.integers(0, 5), st.permutations(range(5)))
def test_dropped_and_extra_characters_shift_nothing_in_any_order(plate, at, order):
    texts = [plate, plate, plate, plate[:at] + plate[at + 1 :], f"{plate[:at]}X{plate[at:]}"]
    assert vote([read(texts[index]) for index in order]).text == plate


def test_one_clear_read_outvotes_two_doubtful_ones():
    assert vote([read("AB8234", 0.6), read("AB8234", 0.6), read("ABB234", 0.99)]).text == "ABB234"


def test_character_that_under_half_of_the_reads_see_counts_in_the_middle_but_not_at_an_end():
    assert vote([read("1741GY")] * 6 + [read("1741GWY")] * 5).text == "1741GWY"
    assert vote([read("YBW23")] * 6 + [read("YBW231")] * 5).text == "YBW23"


def test_near_read_outvotes_two_far_ones():
    assert vote([read("AB8234", weight=0.3)] * 2 + [read("ABB234")]).text == "ABB234"


def test_doubt_between_o_and_zero_is_no_doubt_but_other_doubt_is():
    assert vote([read("RK340A0"), read("RK340AO")]).margin == vote([read("RK340AO")] * 2).margin > 1.7
    assert vote([read("RK340AD"), read("RK340AO")]).margin == 0


def test_misread_or_part_is_the_same_plate_and_another_is_not():
    assert same_plate("FL920KF", "FL92OKE") and same_plate("FL920KF", "920KF")
    assert not same_plate("FL920KF", "FL124XR")
