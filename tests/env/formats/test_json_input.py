import io
import json

import pytest

from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import (
    MAX_CHARACTERS,
    MAX_DEPTH,
    json_lines,
    numbered_lines,
    parse_json,
    read_json,
)

DATA = {"name": "شكبة", "hand": ["7♦"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end_reads_like_a_clean_file(tmp_path, encoding, end):
    path = tmp_path / "file"
    path.write_text(
        f"\n{json.dumps(DATA, indent=2, ensure_ascii=False)}\n\n", encoding, newline=end
    )
    assert read_json(path) == DATA
    assert [parse_json(line) for _, line in json_lines(path)] == [DATA]

    line = json.dumps(DATA, ensure_ascii=False)
    path.write_text(f"{line}\n \n\ufeff{line}", encoding, newline=end)
    assert [(n, parse_json(line)) for n, line in json_lines(path)] == [(1, DATA), (3, DATA)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        pytest.param(" " * MAX_CHARACTERS + "1", "limit of 1,000,000 characters", id="long"),
        pytest.param("[" * 500_000, "limit of 32 levels", id="deep"),
        pytest.param("1" * 101, "limit of 100 digits", id="digits"),
        ('{"a": 1, "a": 2}', '"a" is given twice'),
        ('{\n"a": 1,\n}', r"not JSON: .*\(line \d, column \d+\)"),
        ("// mine\n{}", "not JSON: Expecting value at '// mine"),
        ("\r\n", "empty"),
    ],
)
def test_bad_json_is_refused_with_the_file_and_the_reason(tmp_path, text, reason):
    (path := tmp_path / "view.json").write_text(text)
    with pytest.raises(ShkobbaError, match=f"view.json: .*{reason}"):
        read_json(path)


def test_bytes_in_a_legacy_encoding_are_refused_and_never_replaced(tmp_path):
    (path := tmp_path / "file").write_text('{"name": "سامي"}', "cp1256")
    for read in (read_json, lambda path: list(json_lines(path))):
        with pytest.raises(ShkobbaError, match="file is not valid UTF-8"):
            read(path)


@pytest.mark.parametrize("number", ["NaN", "-Infinity", "1e999"])
def test_numbers_that_json_cannot_hold_are_refused_on_request(number):
    assert repr(parse_json(number)) == repr(float(number))
    with pytest.raises(ShkobbaError, match="not a finite number"):
        parse_json(f"[{number}]", finite=True)


def test_a_whole_number_may_be_written_with_a_point():
    assert repr(parse_json("[2.0, 1e1, 2.5, 1e300]")) == "[2, 10, 2.5, 1e+300]"


def test_depth_is_allowed_up_to_the_limit_and_not_counted_in_strings():
    deepest = "[" * MAX_DEPTH + '"\\"[[[["' + "]" * MAX_DEPTH
    assert parse_json(deepest) == json.loads(deepest)
    with pytest.raises(ShkobbaError, match="deeper"):
        parse_json(f"[{deepest}]")


def test_a_long_line_is_refused_before_the_rest_of_it_is_read():
    stream = io.StringIO("1" * 5 * MAX_CHARACTERS + "\n2\n")
    lines = numbered_lines(stream)
    with pytest.raises(ShkobbaError, match="longer than the limit"):
        parse_json(next(lines)[1])
    assert stream.tell() == MAX_CHARACTERS + 1
    assert list(lines) == [(2, "2\n")]
