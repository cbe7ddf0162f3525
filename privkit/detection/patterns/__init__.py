"""Identifiers that have a form, a checksum or a label beside them."""

from privkit.detection.patterns import (
    ages,
    dates,
    disclosures,
    internet,
    labelled,
    layouts,
    markup,
    numbers,
    payloads,
    payments,
    people,
    phones,
    postcodes,
    secrets,
    speech,
    streets,
    tables,
    usernames,
    written_dates,
)
from privkit.detection.patterns.scanning import Page, Scanner
from privkit.detection.settings import Settings

__all__ = ["Page", "Scanner", "scanner_for"]


def scanner_for(settings: Settings) -> Scanner:
    """A scanner with only the rules that can give a wanted label."""
    rules = [
        *ages.RULES,
        *dates.rules(settings),
        *disclosures.RULES,
        *internet.RULES,
        *labelled.RULES,
        *layouts.RULES,
        *markup.RULES,
        *numbers.RULES,
        *payloads.RULES,
        *payments.RULES,
        *people.RULES,
        *phones.RULES,
        *postcodes.RULES,
        *secrets.RULES,
        *speech.RULES,
        *streets.RULES,
        *tables.RULES,
        *usernames.RULES,
        *written_dates.rules(settings),
    ]
    return Scanner([rule for rule in rules if not rule.labels.isdisjoint(settings.thresholds)])
