"""Workbooks. A new one is built from what was scanned, so no unknown part is carried over."""

from privkit.formats.rewriting.workbook.portions import cut_workbook

__all__ = ["cut_workbook"]
