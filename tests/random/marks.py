"""Query text that says how it can be made simpler.

«...» may be left out. ‹...› may give way to a term inside it.
"""

from collections.abc import Iterator


def plain(text: str) -> str:
    bare = text.translate({ord(mark): None for mark in "«»‹›"})
    statements = (" ".join(statement.split()) for statement in bare.split(";;"))
    return "".join(f"{statement};\n" for statement in statements if statement)


def spans(text: str, marks: str) -> list[tuple[int, int]]:
    """Where each pair of these marks begins and ends, the longest first."""
    opened, found = [], []
    for at, letter in enumerate(text):
        if letter == marks[0]:
            opened.append(at)
        elif letter == marks[1]:
            found.append((opened.pop(), at + 1))
    return sorted(found, key=lambda span: span[0] - span[1])


def simpler(text: str) -> Iterator[str]:
    """Shorter texts, the boldest first. Not all of them are valid queries."""
    statements = text.split(";;")
    for n, statement in enumerate(statements):
        if len(statements) > 1 and statement.count("«") == statement.count("»") and "»" not in statement.split("«")[0]:
            yield ";;".join(statements[:n] + statements[n + 1:])
    for begin, end in spans(text, "«»"):
        yield text[:begin] + text[end:]
    for begin, end in spans(text, "‹›"):
        inside = text[begin + 1:end - 1]
        for first, last in reversed(spans(inside, "‹›")):
            yield text[:begin] + inside[first:last] + text[end:]
