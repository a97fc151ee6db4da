"""What an .xlsx sheet's XML shows and the workbook library does not."""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from ...methods.core import limits
from ...methods.core.errors import listed
from .source import check_shape, check_unpacked

_CELL = rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"'
_FILLED = re.compile(_CELL + rb"[^>]*(?<!/)>(?!</)")
_BLANKED = {
    "Cells with an error such as #DIV/0! are missing: {}.": (
        b't="e"',
        re.compile(_CELL + rb'[^>]*\bt="e"'),
    ),
    "Formulas that were never computed are missing: {}. Save the file from a spreadsheet.": (
        b"</f>",
        re.compile(_CELL + rb'(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'),
    ),
}


def inspect_sheet(path: Path, name: str) -> list[str]:
    """Refuse a sheet that is too large, and name the cells that the library reads as empty.

    One stray cell far from the table makes the library allocate all the cells between.
    """
    if not zipfile.is_zipfile(path):
        return []
    rows, columns, carried = 0, 0, b""
    blanked: dict[str, dict[str, None]] = {note: {} for note in _BLANKED}
    with zipfile.ZipFile(path) as archive:
        member = _sheet_member(archive, name)
        if member is None:
            return []
        with archive.open(member) as sheet:
            while chunk := sheet.read(1 << 22):
                text, carried = carried + chunk, chunk[-2000:]
                if found := _FILLED.findall(text):
                    letters, numbers = map(set, zip(*found, strict=True))
                    rows = max(rows, *map(int, numbers))
                    columns = max(columns, *map(_column_number, letters))
                    check_shape(rows, columns, limits.SHEET_CELLS)
                for note, (sign, pattern) in _BLANKED.items():
                    cells = pattern.findall(text) if sign in text else []
                    blanked[note] |= dict.fromkeys(b"".join(cell).decode() for cell in cells)
    return [note.format(listed(list(cells))) for note, cells in blanked.items() if cells]


def check_archive(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()))


def _sheet_member(archive: zipfile.ZipFile, name: str) -> str | None:
    if "xl/workbook.xml" not in archive.namelist():
        return None
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(each for each in sheets if each.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))
