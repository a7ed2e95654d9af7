"""Keep people's names, addresses and notes out of the names of actions, which reports show."""

import re
from collections.abc import Callable, Iterable

from design_envs._support.text import printable

_HIDDEN = "…"
_LONGEST_NAME = 120
_SHORTEST_LOGIN = 3
# Whatever follows these words is a note or a path.
_FREE_TEXT = re.compile(
    r"^((?:(?:add|edit|write|post)[ _])?(?:note|comment|chat|message)s?|save|log ?in)\b.+", re.I
)
_ADDRESS_OR_PATH = re.compile(r"(?<!\S)(?:\S*@|\S*(?:\\|:/)|~?/\S+/).*")
_WORD = re.compile(r"\w+(?:[.'-]\w+)*")


def scrubber(people: Iterable[str]) -> Callable[[str], str]:
    """A function that cuts an action's name short at the first address, path, note or designer's name."""
    logins = {
        word.casefold()
        for person in people
        for word in _WORD.findall(person.partition("@")[0])
        if len(word) >= _SHORTEST_LOGIN and not word.isdecimal()
    }

    def scrub(name: str) -> str:
        name = printable(" ".join(name[: 4 * _LONGEST_NAME].split()))
        name = _ADDRESS_OR_PATH.sub(_HIDDEN, _FREE_TEXT.sub(rf"\1 {_HIDDEN}", name))
        # The first two words are the verb and its object, even if somebody is called Wall.
        for word in list(_WORD.finditer(name))[2:]:
            if word[0].casefold() in logins:
                return name[: word.start()] + _HIDDEN
        return name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + _HIDDEN

    return scrub
