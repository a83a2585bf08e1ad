"""Numbers of things, for people."""


def counted(number: int, one: str = "sighting", many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
