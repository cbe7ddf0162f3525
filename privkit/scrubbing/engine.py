"""One policy and key at work: gathers a batch, finds its spans and rewrites them."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from privkit.detection import Cell, Detector, Span
from privkit.scrubbing import finding
from privkit.scrubbing.headers import HeaderFinder
from privkit.scrubbing.keys import Key
from privkit.scrubbing.policy import Policy
from privkit.scrubbing.restoring import Restorer
from privkit.scrubbing.rewriting import Rewriter, rewrite_in_order
from privkit.scrubbing.walking.fields import Gathered
from privkit.scrubbing.walking.places import KEEP, Layout

if TYPE_CHECKING:
    from privkit.scrubbing.vault import Vault

Walk = Callable[[Gathered, Any], Callable[[], Any]]
Columns = tuple[str, ...] | None

# Objects keyed by an ID bring new places without end, so a layout is started afresh at this size.
_MOST_PLACES = 20_000
_MOST_LAYOUTS = 64


class Engine:
    """Thread-safe: all that it keeps between calls are caches."""

    def __init__(self, policy: Policy, key: Key | None) -> None:
        self.policy = policy
        self.key = key
        self.detector = Detector(policy.settings())
        self.rewriter = Rewriter(policy, key)
        self.lookalikes = finding.token_lookalikes if policy.uses("encrypt") else None
        self._headers = HeaderFinder(self.detector)
        self._reads = lru_cache(_MOST_PLACES)(partial(finding.reads, self.detector))
        self._layouts: dict[Columns, Layout] = {}

    def find_in_texts(self, texts: Sequence[str]) -> Sequence[Sequence[Span]]:
        """The spans of texts that stand alone."""
        found = self.detector.detect_cells([Cell(text) for text in texts])
        return _with_lookalikes(found, texts, self.lookalikes)

    def find_in_headers(
        self,
        names: Sequence[str],
        parent: str | None = None,
        lookalikes: finding.Lookalikes | None = None,
    ) -> Sequence[Sequence[Span]]:
        found = self._headers.find(names, parent)
        return _with_lookalikes(found, names, lookalikes or self.lookalikes)

    def detect(self, walk: Walk, data: Any, columns: Columns) -> Gathered:
        return self._find(walk, data, self._layout(columns), self.lookalikes)[0]

    def scrub(self, walk: Walk, data: Any, columns: Columns) -> tuple[Any, Gathered]:
        gathered, put_back = self._find(walk, data, self._layout(columns), self.lookalikes)
        self.rewriter.rewrite(gathered.names, {})
        self.rewriter.rewrite(gathered.fields, gathered.subjects)
        return put_back(), gathered

    def scrub_into(
        self, vault: "Vault", walk: Walk, data: Any, columns: Columns
    ) -> tuple[Any, Gathered]:
        from privkit.scrubbing.vault_scrubbing import VaultRewriter

        rewriter = VaultRewriter(vault, self.rewriter)
        with vault.lock:
            find_in_names = partial(self.find_in_headers, lookalikes=rewriter.lookalikes)
            layout = Layout(columns, self.policy.columns, self.policy.subject, find_in_names)
            gathered, put_back = self._find(walk, data, layout, rewriter.lookalikes)
            rewriter.take_note_of(gathered)
            rewrite_in_order(gathered.names, {}, rewriter.splice)
            rewrite_in_order(gathered.fields, gathered.subjects, rewriter.splice)
        return put_back(), gathered

    def restore(
        self, restorer: Restorer, walk: Walk, data: Any, columns: Columns
    ) -> tuple[Any, Gathered]:
        kept = {path: rule for path, rule in self.policy.columns.items() if rule == KEEP}
        layout = Layout(columns, kept, None, restorer.find_in_names)
        gathered = Gathered(layout, lambda *_: False, lambda *_: (), skips_unreadable=True)
        put_back = _gather(walk, gathered, data)
        restorer.restore([*gathered.names, *gathered.fields])
        return put_back(), gathered

    def _find(
        self, walk: Walk, data: Any, layout: Layout, lookalikes: finding.Lookalikes | None
    ) -> tuple[Gathered, Callable[[], Any]]:
        gathered = Gathered(layout, self._reads, partial(finding.find_alone, self.detector))
        put_back = _gather(walk, gathered, data)
        for name in gathered.names:
            name.spans = [name.place.name_spans]
        finding.find(self.detector, gathered.fields)
        if lookalikes:
            finding.mark_lookalikes(gathered.fields, lookalikes)
        return gathered, put_back

    def _layout(self, columns: Columns) -> Layout:
        layout = self._layouts.get(columns)
        if layout is None or layout.size > _MOST_PLACES:
            if len(self._layouts) >= _MOST_LAYOUTS:
                self._layouts.clear()
            layout = Layout(columns, self.policy.columns, self.policy.subject, self.find_in_headers)
            self._layouts[columns] = layout
        return layout


def _with_lookalikes(
    found: Sequence[Sequence[Span]], texts: Sequence[str], lookalikes: finding.Lookalikes | None
) -> Sequence[Sequence[Span]]:
    if lookalikes is None:
        return found
    return list(map(finding.with_lookalikes, found, map(lookalikes, texts)))


def _gather(walk: Walk, gathered: Gathered, data: Any) -> Callable[[], Any]:
    put_back = walk(gathered, data)
    if gathered.has_schema:
        gathered.check_columns()
    return put_back
