"""The values of options, from their text."""

import argparse
from collections.abc import Callable
from typing import TypeVar

N = TypeVar("N", bound=float)


def separator(text: str) -> str:
    return "\t" if text in ("tab", "\\t") else text


def columns(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def lines(text: str) -> list[int]:
    return [number(line, int) for line in text.split(",")]


def folds(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def setting(
    text: str, split: Callable[[str, str], tuple[str, str, str]] = str.partition
) -> tuple[str, str]:
    name, equals, value = split(text, "=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write {text!r} as NAME=VALUE")
    return name.strip(), value.strip()


def number_setting(text: str) -> tuple[str, float]:
    name, value = setting(text)
    return name, number(value, int if value.isdecimal() else float)


def number(text: str, kind: Callable[[str], N]) -> N:
    try:
        return kind(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number") from None
