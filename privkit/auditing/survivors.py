"""Which of the original's identifiers the release's text still holds, wherever they stand."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Literal, NamedTuple

from privkit.auditing.kept_values import SHARED_LABELS
from privkit.auditing.known_identifiers import Identifier
from privkit.auditing.verdict import Finding
from privkit.auditing.words import Phrases, Words, words_of
from privkit.detection import labels
from privkit.detection.lexicon import words as word_list
from privkit.detection.names import ordinary_words

Standing = Literal["certain", "doubtful", "coincidence"]

_TITLES = word_list(
    """
    mrs miss mister madam prof professor doctor sir dame lord lady the van von der del
    president governor senator minister mayor judge justice general colonel captain sergeant
    king queen prince princess pope bishop reverend rabbi imam sheikh prophet
    """
)
_MAX_ROWS_SHOWN = 20
_SHORT_NUMBER = 5
_FORMULA_STARTS = "=+-@ \t\r"  # The list is read in spreadsheets.


@dataclass(frozen=True)
class Counts:
    identifiers: int
    certain: int
    doubtful: int


@dataclass(frozen=True)
class Survivors:
    """Counts of distinct identifiers. `rows` are the first released rows to look at, from 1.

    A doubtful one was detected with a low score, or is one word that may mean something else where
    it stands. A coincidence is in a record that never held it, in a release with fakes.
    """

    total: Counts
    by_label: dict[str, Counts]
    by_source: dict[str, Counts]
    coincidences: int
    swapped: bool
    rows: list[int]


class Survivor(NamedTuple):
    """Words of the release to look at. They are no part of the report."""

    row: int
    label: str
    words: str
    certain: bool


@dataclass
class _Wanted:
    """A phrase to search for. `sources` has each original row's identifiers, and if sure."""

    phrase: str
    ordinary: bool = True  # It counts only in its own record.
    shared: bool = True
    other_senses: bool = True
    sources: dict[int, list[tuple[str, bool]]] = field(default_factory=lambda: defaultdict(list))
    seen_as: set[Standing] = field(default_factory=set)

    def standing(self, row: int | None, was_here: bool, faked: bool) -> Standing | None:
        """What it means that a released row holds the phrase. `row` is its source's, if known."""
        one_word = " " not in self.phrase
        could_be_fake = faked and self.shared and not was_here
        if row in self.sources and not (could_be_fake and one_word):
            return "doubtful" if self.ordinary and self.phrase.isalpha() else "certain"
        if self.ordinary and row is not None:
            return None
        if could_be_fake:
            return None if one_word else "coincidence"
        # Where the model read such words and let them be, they may well mean something else.
        in_doubt = self.ordinary or (self.shared and one_word) or (self.other_senses and was_here)
        return "doubtful" if in_doubt else "certain"

    def identifiers(self, row: int | None, standing: Standing) -> Iterable[tuple[str, bool]]:
        """Its own row's identifiers, or else all; a frequent phrase's are walked only once."""
        if row is not None and row in self.sources:
            return self.sources[row]
        most = 1 if standing in self.seen_as else None
        self.seen_as.add(standing)
        return islice(chain.from_iterable(self.sources.values()), most)


def find_survivors(
    identifiers: Sequence[Identifier], before: Words, after: Words, in_order: bool
) -> tuple[Survivors, list[Survivor]]:
    """`before` and `after` are the records' words. If `in_order`, a row is one record in both."""
    examples, wanted = _index(identifiers, Counter(chain.from_iterable(before)))
    faked = in_order and _has_fakes(identifiers, before, after)
    search = Phrases(wanted)
    found: dict[Standing, set[str]] = defaultdict(set)
    listed: dict[tuple[int, str], Survivor] = {}
    for row, words in enumerate(after):
        phrases = search.found_in(words)
        source = row if in_order else None
        were_here = search.found_in(before[row]) if phrases and in_order else set()
        for phrase in sorted(phrases):
            standing = wanted[phrase].standing(source, phrase in were_here, faked)
            if standing is None:
                continue
            for value, sure in wanted[phrase].identifiers(source, standing):
                kind: Standing = "doubtful" if standing == "certain" and not sure else standing
                found[kind].add(value)
                if kind == "certain" or (kind == "doubtful" and (row, phrase) not in listed):
                    example = examples[value]
                    spelt = example.value if phrase.lower() == value else phrase
                    spelt = spelt.lstrip(_FORMULA_STARTS)
                    listed[row, phrase] = Survivor(row + 1, example.label, spelt, kind == "certain")

    certain, doubtful = found["certain"], found["doubtful"] - found["certain"]
    coincidences = found["coincidence"] - certain - doubtful
    names = {value for value, one in examples.items() if " " in value and one.label == "PERSON"}

    def count(among: set[str]) -> Counts:
        return Counts(len(among), len(among & certain), len(among & doubtful))

    def count_by(attribute: str) -> dict[str, Counts]:
        groups = defaultdict(set)
        for value, example in examples.items():
            groups[getattr(example, attribute)].add(value)
        return {name: count(groups[name]) for name in sorted(groups)}

    surest_first = sorted(listed.values(), key=lambda survivor: not survivor.certain)
    counted = Survivors(
        total=count(set(examples)),
        by_label=count_by("label"),
        by_source=count_by("source"),
        coincidences=len(coincidences),
        swapped=len(names & coincidences) > max(1, len(names) / 2),
        rows=list(dict.fromkeys(survivor.row for survivor in surest_first))[:_MAX_ROWS_SHOWN],
    )
    return counted, surest_first


def _index(
    identifiers: Sequence[Identifier], vocabulary: Counter[str]
) -> tuple[dict[str, Identifier], dict[str, _Wanted]]:
    """An example of each distinct identifier, and the phrases that would give them away."""
    examples: dict[str, Identifier] = {}
    wanted: dict[str, _Wanted] = {}
    for identifier in identifiers:
        words = words_of(identifier.value)
        value = " ".join(words).lower()
        if len(value) < 2:
            continue
        examples.setdefault(value, identifier)
        is_detected = identifier.source == "detected"
        is_plain = ordinary_words().issuperset(value.split())
        for phrase, ordinary in _phrases(identifier.label, words, vocabulary):
            entry = wanted.get(phrase) or wanted.setdefault(phrase, _Wanted(phrase))
            entry.ordinary &= ordinary or identifier.is_guess
            entry.shared &= identifier.label in SHARED_LABELS or identifier.label == "OTHER"
            entry.other_senses &= is_detected and (is_plain or identifier.label in labels.PLACES)
            # A detected name can begin with a rank or an office, so only its end is sure.
            is_start = is_detected and phrase.isalpha() and not value.endswith(phrase.lower())
            entry.sources[identifier.row].append((value, identifier.is_sure and not is_start))
    return examples, wanted


def _phrases(label: str, words: list[str], vocabulary: Counter[str]) -> Iterator[tuple[str, bool]]:
    """What to search for, and whether it is so ordinary that it counts only in its own record."""
    whole = " ".join(words).lower()
    if label in ("DATE_TIME", "AGE") or (whole.isdigit() and len(whole) <= _SHORT_NUMBER):
        yield whole, True
        return
    if not whole.isalpha():
        yield whole, False
    if len(words) > 1:
        if "".join(words).isdigit():
            yield "".join(words), False
        is_name = label == "PERSON"
        # The last word is a surname even if it could be a title, as King can.
        given = [word for word in words[:-1] if word.lower() not in _TITLES]
        words = [word for word in (*given, words[-1]) if is_name and len(word) > 2]
    for word in filter(str.isalpha, words):
        lower = word.lower()
        is_mostly_lower = word != lower and vocabulary[lower] > vocabulary[word]
        is_ordinary = lower in ordinary_words() or lower in _TITLES or is_mostly_lower
        yield (word if is_ordinary else lower), is_ordinary


def _has_fakes(identifiers: Sequence[Identifier], before: Words, after: Words) -> bool:
    """Whether most records that named someone or somewhere now hold a name that is new to them."""
    rows = {
        one.row
        for one in identifiers
        if one.source != "column" and one.label in SHARED_LABELS - {"AGE", "DATE_TIME"}
    }
    renamed = sum(any(map(str.istitle, set(after[row]) - set(before[row]))) for row in rows)
    return renamed > max(1, len(rows) / 2)


def survivor_finding(survivors: Survivors) -> Finding:
    total = survivors.total
    of_all = f"of the {total.identifiers:,} identifiers found in the original"
    where = f", starting at row {survivors.rows[0]}" if survivors.rows else ""
    advice = "--survivors FILE lists them, for the policy's deny and allow lists."
    if total.certain:
        more = f", and may hold {total.doubtful:,} more" if total.doubtful else ""
        reason = f"The release's text still holds {total.certain:,} {of_all}{where}{more}. {advice}"
        return Finding("text", "fail", reason)
    if survivors.swapped:
        reason = "Most of the original's full names are in the release, moved to other records."
        return Finding("text", "fail", reason)
    if total.doubtful:
        reason = f"The release's text may still hold {total.doubtful:,} {of_all}{where}. {advice}"
        return Finding("text", "inconclusive", reason)
    return Finding("text", "pass", f"The release's text holds none {of_all}.")
