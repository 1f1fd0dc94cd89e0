"""Mutants of C source, each with one operator, constant or shift changed."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent

SWAPS = {
    "<<": ">>", ">>": "<<", "<=": "<", ">=": ">", "==": "!=", "!=": "==", "&&": "||", "||": "&&",
    "<": "<=", ">": ">=", "+": "-", "-": "+", "&": "|", "|": "&", "^": "|", "*": "+", "/": "*",
}  # fmt: skip
TOKEN = re.compile(
    r"(?<= )(?:<<|>>|[<>=!]=|&&|\|\||[-+&|^*/<>])(?= )|(?<![\w.-])(?:0x[0-9A-F]+|\d+)(?=U?\b(?!\.))"
)


class Mutant(NamedTuple):
    file: str
    start: int
    end: int
    text: str


def mutants(files: Iterable[str]) -> list[Mutant]:
    found = []
    for file in files:
        source = (ROOT / file).read_text()
        code = re.sub(
            r'(?ms)/\*.*?\*/|"[^"\n]*"|^#(?!define)[^\n]*', lambda m: " " * len(m[0]), source
        )
        for token in TOKEN.finditer(code):
            text = SWAPS.get(token[0]) or (hex if "x" in token[0] else str)(int(token[0], 0) + 1)
            found.append(Mutant(file, token.start(), token.end(), text))
    return found


def mutated(mutant: Mutant) -> str:
    """The text of the file, with the change made."""
    source = (ROOT / mutant.file).read_text()
    return source[: mutant.start] + mutant.text + source[mutant.end :]


def describe(mutant: Mutant) -> str:
    """The file, and the line with the change marked in it."""
    source = (ROOT / mutant.file).read_text()
    before, after = (
        source[: mutant.start].rpartition("\n")[2],
        source[mutant.end :].partition("\n")[0],
    )
    line = f"{before}[{source[mutant.start : mutant.end]} => {mutant.text}]{after}"
    return f"{Path(mutant.file).name}\t{' '.join(line.split())}"
