"""Each message about a file is followed to the letter, in Python and on the command line."""

import ast
import re
import shlex

import pandas as pd
import pytest

import regreport as rr
from regreport.cli import main
from regreport.cli.arguments import parse_arguments
from regreport.cli.data import read_data

days = pd.to_datetime
FLAGGED = "k,x\n" + "".join(f"a,{at} b\n" for at in range(20)) + "a,: c\na,:"

# A file, what its message names, and what `x` holds after each piece of its advice in turn.
CASES = [
    ('k,x\na,12\nb,"1,234"', '"1,234" on line 3', [12, 1234], [12, 1.234]),
    ("k;x\na;1.234\nb;2.500", '"1.234" on line 2', [1.234, 2.5], [1234, 2500]),
    ("k\tx\na\t850\nb\t1.234", '"1.234" on line 3', [850, 1.234], [850, 1234]),
    ("k,x\na,03/04/2025", '"03/04/2025" on line 2', days(["2025-04-03"]), days(["2025-03-04"])),
    (
        "k,x\na,11-01-12",
        "year first or last",
        *(days([day]) for day in ("2012-01-11", "2012-11-01", "2011-01-12")),
    ),
    (
        'T\n\nk,x\n"a\nb",1\n\nc,ask Jo\nd,3',
        '"ask Jo" on line 7',
        [1, 3],
        [1, 3],
        ["1", "ask Jo", "3"],
    ),
    ("k,x\n1,1\n2,2\n3,-3+", '"-3+" on line 4', [1, 2], [1, 2], ["1", "2", "-3+"]),
    ("k,x\n1,MALE\n2,Male\n3,Male", '"MALE" on line 2', ["MALE", "Male", "Male"]),
    ("k,x\n1,Le\u200beds\n2,Leeds\n3,Leeds", 'same as "Leeds"', ["Le\u200beds", "Leeds", "Leeds"]),
    ("k,X\u200b\na,02134\nb,10001", '"02134" on line 2', ["02134", "10001"], [2134, 10001]),
    (FLAGGED, '"0 b" on line 2', range(20), [*(f"{at} b" for at in range(20)), ": c", ":"]),
    ("k,x\na,12\nb,135¹\nc,14", '"135¹" on line 3', [12, 135, 14], ["12", "135¹", "14"]),
    ("k,x,z\na,1,2\nb,3\nc,4,5", "Line 3 has fewer", [1, 3, 4], [1, 4]),
    ("k,x,z\n1,a,2\n3,4\n5,b,6", "Line 3 has fewer", ["a", "4", "b"], ["a", "b"]),
    ("k,x\na,1\nb,2\nTotal,3", "totals on line 4", [1, 2]),
    ("k,x\nTotal,3\na,1\nb,2", "totals on line 2", [1, 2]),
    ("k,x\na,1\nb,2,500\nc,3", "more values on line 3", [1, 3]),
    ("k,x\n" + "a,1\n" * 300 + "b,2,500", "more values on line 302", [1] * 300),
    ("k,x\na,5%\nb,6%\nc,7", "another unit", [0.05, 0.06], [0.05, 0.06], ["5%", "6%", "7"]),
    ("k;x\na;1,5\nb;2,5\nc;3.5", '"3.5" on line 4', [1.5, 2.5], [1.5, 2.5], ["1,5", "2,5", "3.5"]),
    *(
        (f"k,x\na,{good}\nb,{bad}", f'"{bad}" on line 3', *[days(["2025-04-25"])] * 2, [good, bad])
        for good, bad in [
            ("25/04/2025", "04/26/2025"),
            ("25/04/25", "32/04/25"),
            ("2025-04-25", "2025-02-31"),
            ("2025-04-25", "2025-04-26 09:00-10:00"),
            ("2025-04-25", "2025-04-26 09:00 CST"),
        ]
    ),
    ("x,5,10\na,1,2\nb,3,4", "has no header", ["a", "b"]),
]


def in_python(path, advice="dict()"):
    options = {k.arg: ast.literal_eval(k.value) for k in ast.parse(advice).body[0].value.keywords}
    return rr.read_table(path, ["x"], **options)


def by_command(path, advice=""):
    return read_data(parse_arguments([str(path), *shlex.split(advice)]), {"M": "x ~ 1"})


def keywords(message):
    assert "--" not in message
    return [f"dict({found})" for found in re.findall(r"`(\w+=[^`]+)`", message)]


def flags(message):
    found = re.findall(
        r"--pad-rows|--(?!sep|names)[-a-z]+[ =](?:'.*?'|[.,]|[-\w/+.]*[\w+])", message
    )
    assert not re.search(r"`\w+=", message)
    return found


@pytest.mark.parametrize(("read", "advice_in"), [(in_python, keywords), (by_command, flags)])
@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_what_is_ambiguous_is_named_and_all_advice_works(tmp_path, case, read, advice_in):
    text, named, *outcomes = case
    (path := tmp_path / "t.csv").write_text(text, encoding="utf-8")
    with pytest.raises(rr.RegreportError, match=re.escape(named)) as raised:
        read(path)
    for advice, expected in zip(advice_in(str(raised.value)), outcomes, strict=True):
        assert read(path, advice).x.dropna().tolist() == list(expected)


@pytest.mark.parametrize(
    ("content", "option", "value"),
    [
        (b"1,2\n3,4", "names", ["k", "x"]),
        ("k,x\n1,2\n3,4".encode("utf-32"), "encoding", "utf-32"),
    ],
)
def test_advice_whose_value_only_the_user_knows(tmp_path, content, option, value):
    (path := tmp_path / "t.csv").write_bytes(content)
    for read, named in (in_python, f"`{option}=`"), (by_command, f"--{option}"):
        with pytest.raises(rr.RegreportError, match=named):
            read(path)
    typed = value if isinstance(value, str) else ",".join(value)
    for table in rr.read_table(path, **{option: value}), by_command(path, f"--{option} {typed}"):
        assert table.x.tolist() == [2, 4]


def test_a_column_kept_as_text_can_be_fitted_as_levels(tmp_path, capsys):
    rows = "".join(f"{at * at % 17},0213{at % 3}\n" for at in range(30))
    (path := tmp_path / "t.csv").write_text("y,zip\n" + rows)
    command = [str(path), "-f", "y ~ zip", "--format", "json"]
    assert main(command) == 2
    assert main([*command, *flags(capsys.readouterr().err)[0].split()]) == 0
    assert "zip[T.02131]" in capsys.readouterr().out
