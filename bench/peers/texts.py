"""Real English text that needs no download: Python's language reference, which ships with Python."""

import random
import re
import sysconfig
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

QUERY = "how do threads share the variables of a module"


@cache
def paragraphs() -> list[str]:
    """The paragraphs of prose, without code or tables, in a fixed random order."""
    parts = (" ".join(part.split()) for name in sorted(topics) for part in topics[name].split("\n\n"))
    prose = list(dict.fromkeys(part for part in parts if re.fullmatch(r"[A-Z].{40,}\.", part)))
    return random.Random(0).sample(prose, len(prose))


@cache
def sentences() -> list[str]:
    found = list(
        dict.fromkeys(each for part in paragraphs() for each in re.split(r"(?<=\.) (?=[A-Z])", part))
    )
    return random.Random(0).sample(found, len(found))


def docstring_sentences(count: int) -> list[str]:
    """The language reference has too few sentences, so these come from the standard library."""
    found: dict[str, None] = {}
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")) + sorted(
        Path(sysconfig.get_path("stdlib")).glob("[a-z]*/*.py")
    ):
        for docstring in re.findall(r'"""(.*?)"""', path.read_text(errors="ignore"), re.DOTALL):
            found |= dict.fromkeys(re.findall(r"[A-Z][^.]{30,300}\.", " ".join(docstring.split())))
    return random.Random(0).sample(list(found), count)
