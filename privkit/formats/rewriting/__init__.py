"""Files cut into pieces, each of which is written again with an editor's changes and no others."""

from privkit.formats.rewriting.cutting import Windows, cut
from privkit.formats.rewriting.pieces import LEFT_OUT, Editor, Piece
from privkit.formats.rewriting.plain_text import Excerpt

__all__ = ["LEFT_OUT", "Editor", "Excerpt", "Piece", "Windows", "cut"]
