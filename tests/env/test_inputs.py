import pytest

from shkobba_env import ShkobbaError
from shkobba_env.inputs import parse_count


@pytest.mark.parametrize(
    "text", ["1000000", "1e6", "1_000_000", "1,000,000", "1 000 000", "1.000.000", " 1000000.0 "]
)
def test_a_count_is_read_as_people_write_it(text):
    assert repr(parse_count(text)) == "1000000"


@pytest.mark.parametrize(("text", "advice"), [("100.000", "100000 or 100"), ("1.500", "1500 or")])
def test_a_point_before_three_digits_is_ambiguous(text, advice):
    with pytest.raises(ShkobbaError, match=f"ambiguous.*{advice}"):
        parse_count(text)


@pytest.mark.parametrize("text", ["1.5", "1,5", "1,000.000", "1e999", "nan", "many", ""])
def test_what_is_no_count_is_left_for_the_caller_to_refuse(text):
    assert parse_count(text) == text
