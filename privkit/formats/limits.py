"""The largest input that privkit reads. docs/files.md lists the same figures."""

RECORD_CHARACTERS = 64_000_000
NESTING = 100

# In a huge record of a JSON document, a large part's children are records: all the items of an
# array, and the members of an object past the first so many.
HUGE_RECORD = 8_000_000
LARGE_PART = 500_000
WIDE_OBJECT = 1000

# Small files may expand freely: only a large result can do harm.
FREE_EXPANSION_BYTES = 256_000_000
EXPANSION_RATIO = 1000

# A workbook is held in memory whole.
WORKBOOK_BYTES = 256_000_000
WORKBOOK_CELLS = 5_000_000

RECORD_TOO_LONG = f"a record is longer than the limit of {RECORD_CHARACTERS:,} characters"
TOO_DEEP = f"values are nested deeper than the limit of {NESTING} levels"
