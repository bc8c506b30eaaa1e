"""Words for people to read."""

from collections.abc import Mapping


def counted(number: int, noun: str) -> str:
    """Such as `1 game` or `1,000 games`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def other_settings(there: Mapping[str, object], here: Mapping[str, object]) -> str:
    """Why stored work cannot be resumed, as the words that follow its name."""
    differences = "; ".join(
        f"{name} is {there.get(name)} there and {here.get(name)} here"
        for name in {**there, **here}
        if there.get(name) != here.get(name)
    )
    return f"was begun with other settings ({differences}); repeat those"


def printable(text: str) -> str:
    """A user's text as one line that cannot steer a terminal, with control characters escaped."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def plain_name(text: str) -> str:
    """A user's name for a player, without the characters that a terminal or XML cannot take."""
    return "".join(filter(str.isprintable, text))
