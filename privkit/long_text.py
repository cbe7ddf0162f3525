"""A text too long to hold as one `str`, where a single emoji makes each character four bytes."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import Any

#: Gives the spans that were found in the window at an offset before, or calls what finds them.
Recall = Callable[[int, Callable[[], list[Any]]], list[Any]]

_BLOCK = 1 << 16


class LongText:
    """Blocks of UTF-8 that are read by slices. It is no `str`, so code that needs one fails."""

    def __init__(self, parts: Iterable[str] = ()) -> None:
        self.recall: Recall | None = None
        self._data = bytearray()  # One large buffer goes back to the system when it is freed.
        self._starts, self._byte_starts = [0], [0]
        self._last_read = -1, ""
        for part in parts:
            self.append(part)

    def append(self, text: str) -> None:
        for start in range(0, len(text), _BLOCK):
            block = text[start : start + _BLOCK]
            self._data += block.encode("utf-8", "surrogatepass")
            self._byte_starts.append(self._byte_starts[0] + len(self._data))
            self._starts.append(self._starts[-1] + len(block))

    def forget(self, end: int) -> None:
        """Free what lies before `end`, which is never read again."""
        count = bisect_right(self._starts, end) - 1
        del self._data[: self._byte_starts[count] - self._byte_starts[0]]
        del self._starts[:count], self._byte_starts[:count]

    def blocks(self, start: int = 0, end: int | None = None) -> Iterator[str]:
        end = len(self) if end is None else min(end, len(self))
        if start < self._starts[0]:
            raise IndexError("this part of the text was freed")
        while start < end:
            index = bisect_right(self._starts, start) - 1
            first = self._starts[index]
            yield self._decoded(index)[start - first : end - first]
            start = self._starts[index + 1]

    def __getitem__(self, stretch: slice) -> str:
        return "".join(self.blocks(stretch.start or 0, stretch.stop))

    def __len__(self) -> int:
        return self._starts[-1]

    def __str__(self) -> str:
        return self[:]

    def __contains__(self, part: str) -> bool:
        starts = range(0, len(self), _BLOCK)
        return any(part in self[start : start + _BLOCK + len(part)] for start in starts)

    def _decoded(self, index: int) -> str:
        if self._last_read[0] != self._starts[index]:
            start, end = (at - self._byte_starts[0] for at in self._byte_starts[index : index + 2])
            text = self._data[start:end].decode("utf-8", "surrogatepass")
            self._last_read = self._starts[index], text
        return self._last_read[1]
