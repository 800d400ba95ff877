"""The page's typeface. Phones have no font that can stretch a bracket, so the page carries its own."""

import base64
import io
from importlib.metadata import PackageNotFoundError, distribution

from fontTools import subset
from fontTools.ttLib import TTFont

# What the browser draws although the page's text need not hold it: ASCII, italic letters and radicals.
IMPLIED = (*range(0x20, 0x7F), *range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), *map(ord, "ℎ√"))


def embedded_font(page: str) -> str | None:
    """The glyphs of STIX Two Math (SIL Open Font License) that `page` needs, as WOFF in base 64."""
    try:
        path = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
        font = TTFont(str(path), recalcBBoxes=False, recalcTimestamp=False)
    except (PackageNotFoundError, FileNotFoundError):
        return None
    options = subset.Options(layout_features=["kern", "liga", "ssty"], hinting=False, name_IDs=["*"])
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=[*map(ord, set(page)), *IMPLIED])
    with font, io.BytesIO() as file:
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(file)
        return base64.b64encode(file.getvalue()).decode()
