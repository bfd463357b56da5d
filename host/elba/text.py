"""Text from files and devices, made safe to show."""


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def spreadsheet_cell(text: str) -> str:
    """`text` behind an apostrophe if a spreadsheet would otherwise run it as a formula."""
    return "'" + text if text.lstrip("' \t\r\n").startswith(("=", "+", "-", "@")) else text


def from_spreadsheet_cell(cell: str) -> str:
    """The text that `spreadsheet_cell` was given."""
    return cell[1:] if cell == spreadsheet_cell(cell[1:]) != cell[1:] else cell
