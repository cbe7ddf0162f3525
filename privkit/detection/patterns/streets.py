"""Street lines and post boxes, in the word orders of several countries."""

import re
from collections.abc import Iterator

from privkit.detection.lexicon import compiled, either, words
from privkit.detection.patterns.cues import label_before
from privkit.detection.patterns.postcodes import (
    ADDRESS_LABELS,
    HOUSE,
    NAME,
    UNIT,
    UNITS_AFTER,
    address,
    tail_after,
)
from privkit.detection.patterns.scanning import Page, Rule, exact, judged, matches_near
from privkit.detection.spans import Span

_STREET = either("""
    street st avenue ave av road rd boulevard blvd lane ln terrace crescent highway hwy parkway pkwy
    freeway expressway turnpike mews esplanade boulevarde cres
""")
# These also end many names that are not streets: Hard Drive, High Court, Jurassic Park.
_MAYBE_STREET = either("""
    drive dr court ct place pl way close square sq circle cir trail trl row walk park plaza loop
    alley grove gardens hill hills heights view ridge crossing point parade quay wharf rise green
    gate path pike run pass bend cove creek meadows? hollow landing glen vale circuit broadway ter
    tce commons estates? manor village center centre junction route yard fields? springs? mall real
""")
_NOT_IN_STREET = words("""
    an the of on in at to for from by with and or but is are was were be been it its this that my
    your our their his her we you they he she up down across along off over into out per more other
    different way lane car mile miles km minute minutes min mins hour hours day days year years
    block blocks times people am pm hard flash usb disk gb tb mb ssd dvd cd wheel supreme district
    appeals crown
""")
_COMPASS = r"(?:[NS]\.?[EW]|[NSEW]|(?:North|South)(?:east|west)?|East|West)"
_WORD = r"(?:[A-Za-z][A-Za-z'-]{0,24}+\.?|\d{1,3}(?i:st|nd|rd|th))"
_INTRODUCED = r"(?i)(?:\b(?:at|to|on|is|address|of|from|in|near|into)|[,:\n\"]|^) *\Z"
_LOCATED = r"(?i)\b(?:at|address(?: is)?:?) \Z"


@judged(
    ADDRESS_LABELS,
    rf"\d[A-Za-z]?,? (?:[A-Z]|\d+[a-zA-Z]{{2}} )|[a-z] {_STREET}\b"
    r"|\d [a-z]+ (?:[A-Za-z]+ )?(?i:drive|court|place|way|close)\b",
    rf"(?=\d){HOUSE},? (?P<name>(?:{_WORD} ){{1,4}}?)"
    rf"(?i:(?P<sure>{_STREET})|{_MAYBE_STREET})\b(?!'|-\w)"
    rf"(?: (?:(?P<second>(?i:{_STREET}))|(?=[A-Z])(?i:{_MAYBE_STREET}))\b)?"
    rf"(?:\.? {_COMPASS}\b(?! [A-Z][a-z]))?(?P<unit>{UNITS_AFTER})",
    (44, 56),
)
def _number_then_street(page: Page, match: re.Match[str]) -> Iterator[Span]:
    name = match["name"].split()
    if not any(map(_is_out_of_place, name[name[0] == "The" :])) and _is_street(page, match, name):
        yield from address(page, *match.span())


def _is_out_of_place(word: str) -> bool:
    ends_sentence = word.endswith(".") and len(word) > (3 if word.isupper() else 5)
    return ends_sentence or word in ("a", "i") or word.lower().rstrip(".") in _NOT_IN_STREET


def _is_street(page: Page, match: re.Match[str], name: list[str]) -> bool:
    """The less certain the street word, the more else must point to an address."""
    if match["unit"] or tail_after(page, match.end()):
        return True
    left = page.before(match.start(), 12)
    is_introduced = bool(compiled(_INTRODUCED).search(left))
    is_proper = not (
        name[0].islower()
        or name[-1].islower()
        or compiled(r"(?:19|20)\d\d\b").match(match[0])
        or compiled(r"(?:St|Dr)\.? [A-Z][a-z]").match(page.plain, match.end("name"))
    )
    if match["sure"] or match["second"]:
        return is_introduced or is_proper
    is_proper = is_proper and page.plain[match.end("name")].isupper()
    return bool(compiled(_LOCATED).search(left)) or (is_introduced and is_proper)


def _street_line(trigger: str, regex: str, reach: tuple[int, int]) -> Rule:
    """A rule whose every match is a street line."""
    return judged(ADDRESS_LABELS, trigger, regex, reach)(
        lambda page, match: address(page, *match.span())
    )


_COMPOUND = either(r"""
    stras+e str\. weg platz allee gasse damm ufer chaussee straat laan plein gracht kade singel
    dreef dijk steeg baan gatan vagen torget stigen vej gade veien vegen gata katu kuja
""")
_SEPARATE = rf"(?:{_COMPOUND}|utca|ut|sokak|caddesi)"
_NUMBER_AFTER = (
    r"\d{1,4}(?: ?[A-Za-z]\b(?!['.]?\w| [a-z]))?(?:[-/ ](?:bis|hs)\b|[-/]\d{1,4}[A-Za-z]?)?"
    r"(?![\w%]|[.,:]\d)"
)


_street_then_number = _street_line(
    rf"(?i){_SEPARATE} ?\d",
    rf"\b(?!Brigade|Renegade)(?:[A-Z][A-Za-z.-]{{1,40}}?(?i:{_COMPOUND})"
    r"|[a-z]{3,30}?(?:stras+e|str\.|straat)"
    rf"|(?:{NAME} ){{1,2}}(?=[A-Z]|u)(?i:{_SEPARATE})) ?{_NUMBER_AFTER}",
    (50, 12),
)


_CODE_AND_TOWN = (
    r"(?:[A-Z]{1,2}-)?(?:\d{4,5}|\d{3} \d\d|\d\d-\d{3}|\d{4,5}-\d{3}|\d{4} ?[A-Z]{2})\s[A-Z][a-z]"
)
_YEAR_NEXT = r",?\s+(?:1[5-9]|20)\d\d\b(?!-| ?[A-Z]{2}\b)"


@judged(
    ADDRESS_LABELS,
    r"\d[A-Za-z]?(?:, |,?\r?\n)(?:[A-Z]{1,2}-)?\d\d[\d -]\d",
    rf"(?<![\w.-]){NAME}(?: (?:[a-z]{{2,3}} ){{0,2}}{NAME}){{0,3}},? {_NUMBER_AFTER}"
    rf"(?=(?:, |,?\r?\n){_CODE_AND_TOWN})",
    (70, 14),
)
def _any_name_then_number(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """A street of any name, known by the postcode and town that follow its number."""
    number = compiled(r"\d").search(page.plain, match.start())
    is_labelled = number and label_before(page, number.start()).kind not in (None, "ADDRESS")
    if not (is_labelled or compiled(_YEAR_NEXT).match(page.plain, match.end())):
        yield from address(page, *match.span())


_WAY = either(r"""
    calle c/ avenida avda\.? avd\.? av\.? paseo plaza pza\.? camino carretera ctra\.? ronda carrer
    carrera pasaje glorieta urbanizacion callejon rambla rua travessa praca alameda estrada rodovia
    largo via viale piazza piazzale corso vicolo strada contrada ul\. ulica aleja jalan jl\.
""")
_FRENCH_WAY = either(r"rue avenue av\. boulevard bd chemin impasse allee place quai route cours")
_PARTICLE = either("de_ del_ de_la_ de_los_ de_las_ da_ do_ das_ dos_ di_ della_ dei_ degli_ du_")
_PARTICLE = rf"(?:{_PARTICLE}|(?:des|la|le|el|y|e) |[dl]')"
_PROPER = rf"(?:{_PARTICLE}{{0,2}}(?:{NAME}|\d\d? de \w+) ?){{1,5}}"
_DOOR = (
    r"\d\d?(?:\.?[oa])?(?: ?-?[A-Z])?|[A-Z]"
    r"|(?i:bajo|(?:piso|puerta|apto\.?|esc\.) \d+|izq\w*|izda|dcha|der(?:echa)?)"
)
_FLOOR = rf"(?:,? ?-? ?(?:{_DOOR})(?![\w']|-\d| (?!izq|izd|dch|der|pue)[a-z]{{2}})){{0,3}}"


@judged(
    ADDRESS_LABELS,
    rf"(?i)\b{_WAY} |\bc/|\d(?: bis| ter)?,? {_FRENCH_WAY} ",
    rf"(?<![\w/])(?:(?P<way>(?i:{_WAY}))(?: |(?<=/))(?:\. )?{_PROPER},? ?"
    rf"(?:(?i:n[o.]{{0,2}}|km\.?|#) ?)?(?:(?i:s/n)|\d{{1,5}}[A-Za-z]?(?![\w%]|[.:]\d){_FLOOR})"
    rf"|\d{{1,5}}(?: ?bis| ?ter)?,? (?i:{_FRENCH_WAY}) "
    rf"(?:{_PROPER}(?<![ .])|{_PARTICLE}{{1,2}}[a-z-]{{3,20}}))",
    (24, 80),
)
def _way_then_name(page: Page, match: re.Match[str]) -> Iterator[Span]:
    is_english = match["way"] in ("via", "VIA") and page.settings.language != "it"
    if not is_english or tail_after(page, match.end()):
        yield from address(page, *match.span())


_post_box = _street_line(
    r"(?i)\bbox #?\d|\b(?:postfach|postbus|apartado|bp|postal|postale|bag) \d",
    r"(?i)\b(?:(?:p\.? ?o\.?|post office|gpo|(?:psc|unit|rr|rte?\.?|route) \d{1,5},?) box"
    r"|postfach|postbus"
    r"|apartado(?= \d{3})|(?-i:BP)(?= \d+,?\s\d{5})|caixa postal|casella postale|private bag)"
    r" #?\d{1,6}\b",
    (28, 14),
)


_NUMBERED_ROAD = r"(?:(?:county|state|farm) (?:road|rd|route|highway|hwy)|highway|hwy|route|rte)"


_numbered_road = _street_line(
    rf"(?i)\d (?:[nsew]\w*\.? |us )?{_NUMBERED_ROAD}\.? \d",
    rf"{HOUSE} (?:{_COMPASS}\.? |US )?(?=[A-Z])(?i:{_NUMBERED_ROAD})\.? \d{{1,4}}\b"
    rf"(?: {_COMPASS}\b)?",
    (40, 4),
)


_CROSSING = r"(?:[A-Z][a-z]+|\d{1,3}(?:st|nd|rd|th))(?: [A-Z][a-z]+){0,2}"
_HAN = r"[\u4e00-\u9fff]"
_RUSSIAN_WAY = (
    "ул\\.|улиц[аеы]|пр-т|просп\\.|проспекте?|пер\\.|переулок|бульвар|шоссе|вул\\.|вулиця"
)
_OTHER_SCRIPTS = "|".join(
    [
        rf"(?:(?![在是到于址]){_HAN}){{2,24}}[路街道巷弄村][一二三四五六七八九\d]{{0,2}}段?"
        r"(?:\d{1,5}[号號巷弄])++(?:院?\d{1,5}(?:号楼|单元|[栋幢楼樓室层]))*+",
        rf"{_HAN}{{1,10}}[市区町村郡][\u30a1-\u30f6\u4e00-\u9fff]{{1,12}}"
        r"\d{1,4}(?:(?:-|丁目|番地?)\d{0,4}){1,3}号?",
        r"(?:[가-힣]{1,8}[도시군구] ){1,3}[가-힣\d]{1,12}[로길동] ?\d{1,5}"
        r"(?:번길 \d{1,4}|-\d{1,4})?"
        r"(?:,? \d{1,4}[동층호])*+",
        rf"(?:\b[А-Я][а-я]+(?:ая|ий|ый) )?\b(?i:{_RUSSIAN_WAY}) ?"
        rf"(?:[А-ЯІ][\w.-]{{1,20}} ?){{0,3}},? ?"
        r"(?:(?:д|дом|буд|кв|корп|стр|оф)\.? ?|(?=\d))\d{1,4}\w?"
        r"(?:,? (?:кв|корп|стр|оф)\.? ?\d{1,4})*+",
    ]
)


def _in_other_scripts(page: Page, ends: list[int]) -> Iterator[Span]:
    """Chinese, Japanese, Korean, Russian and Ukrainian street lines, which folding would hide."""
    for match in matches_near(compiled(_OTHER_SCRIPTS, re.UNICODE), page.text, ends, 60, 12):
        yield Span(*match.span(), "ADDRESS", 0.8)


RULES = (
    Rule(frozenset(["ADDRESS"]), r"\x7f ?\d|qq[,. ]+(?:q+\.? ?)?\d", _in_other_scripts),
    _number_then_street,
    _street_then_number,
    _any_name_then_number,
    _way_then_name,
    _numbered_road,
    _post_box,
    exact(
        "ADDRESS",
        0.7,
        r"(?:corner|intersection|junction) of [A-Z\d]",
        rf"(?:corner|intersection|junction) of ({_CROSSING} (?:and|&) {_CROSSING})",
        (18, 80),
    ),
    exact(
        "ADDRESS",
        0.6,
        r"(?i)\b(?:apt|apartment|flat)\.? #?\d",
        rf"\b(?=Apt|apt\.|APT\.|Apartment|Flat){UNIT}(?![%.]\d)",
        (14, 8),
    ),
)
