"""Whole datasets: files to shards to workers to output, with resume; and the scan."""

from privkit.batch.executors import collect_garbage_seldom
from privkit.batch.files import detect_files, restore_files, scrub_files
from privkit.batch.scanning import ColumnReport, FileReport, ScanReport, scan
from privkit.batch.summary import FileSummary, Progress, Summary

__all__ = [
    "ColumnReport",
    "FileReport",
    "FileSummary",
    "Progress",
    "ScanReport",
    "Summary",
    "collect_garbage_seldom",
    "detect_files",
    "restore_files",
    "scan",
    "scrub_files",
]
