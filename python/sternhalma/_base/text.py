"""Words for people to read."""


def counted(number: int, noun: str) -> str:
    """Such as `1 game` or `1,000 games`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """A user's text as one line that cannot steer a terminal, with control characters escaped."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def plain_name(text: str) -> str:
    """A user's name for a player, without the characters that a terminal or XML cannot take."""
    return "".join(filter(str.isprintable, text))
