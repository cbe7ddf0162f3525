"""A simple text classifier before and after, and its bias by identity term."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from privkit.auditing import estimates
from privkit.auditing.columns import Flags, Floats
from privkit.auditing.fairness import Change
from privkit.auditing.outcomes import MIN_PEOPLE, Outcome
from privkit.auditing.utility import Predictions, fit_and_predict
from privkit.auditing.words import Phrases, Words, words_of
from privkit.detection.lexicon import words as word_list

IDENTITY_TERMS = word_list(
    """
    woman women man men female male girl boy transgender trans nonbinary gay lesbian bisexual queer
    straight heterosexual homosexual black white asian african latino latina hispanic arab indian
    chinese mexican indigenous roma immigrant refugee christian catholic protestant muslim jewish
    jew hindu sikh buddhist atheist disabled blind deaf autistic elderly young teenager
    """
)
_MIN_CASES = 5
_TOP_WORDS = 10


@dataclass(frozen=True)
class TermBias:
    """The AUCs of Borkan and others (2019), for test records that mention a term.

    A low `bpsn` (background positive, subgroup negative) means that the term draws false alarms,
    and a low `bnsp` that it hides true cases.
    """

    records: int
    subgroup: Change
    bpsn: Change
    bnsp: Change


def _lowered(words: list[str]) -> list[str]:
    return [word.lower() for word in words]


def predict_from_text(
    train: Words, answers: pd.Series, test: Words, truth: pd.Series
) -> Predictions:
    """A linear model on TF-IDF weights of words."""
    vectorizer = TfidfVectorizer(analyzer=_lowered, sublinear_tf=True)
    if any(train):
        features, asked = vectorizer.fit_transform(train), vectorizer.transform(test)
    else:
        features, asked = np.empty((len(train), 0)), np.empty((len(test), 0))
    # Doubling the features quarters the penalty, whose parameter differs between sklearn versions.
    models = (LogisticRegression(max_iter=1000), Ridge(alpha=4))
    return fit_and_predict(models, 2 * features, answers, 2 * asked, truth)


def measure_term_bias(
    test: Words,
    models: tuple[Predictions, Predictions],
    outcome: Outcome,
    extra_terms: Sequence[str],
) -> dict[str, TermBias]:
    terms = dict.fromkeys(
        " ".join(words_of(term)).lower() for term in (*sorted(IDENTITY_TERMS), *extra_terms)
    )
    search = Phrases(term for term in terms if term)
    mentions = [search.found_in(words) for words in test]
    known = ~np.isnan(models[0].truth)
    positive = outcome.holds(models[0])
    chances = [outcome.chance(model) for model in models]

    def auc(positives: Flags, negatives: Flags) -> Change:
        positives, negatives = positives & positive & known, negatives & ~positive & known
        if min(positives.sum(), negatives.sum()) < _MIN_CASES:
            return Change(None, None)
        return Change(
            *(estimates.auc(chance[positives], chance[negatives]).value for chance in chances)
        )

    results = {}
    for term in terms:
        inside = np.array([term in found for found in mentions])
        if inside.sum() >= MIN_PEOPLE:
            results[term] = TermBias(
                int(inside.sum()), auc(inside, inside), auc(~inside, inside), auc(inside, ~inside)
            )
    return results


def showable_words(records: Words, identifiers: Collection[str]) -> set[str]:
    """Words that point to no one: in many records, usually lower case, and in no identifier."""
    holders = Counter(word for words in records for word in set(words))
    return {
        word
        for word, count in holders.items()
        if count >= max(MIN_PEOPLE, holders[word.title()])
        and word.islower()
        and word.isalpha()
        and word not in identifiers
    }


def telling_words(
    records: Words, positive: Flags, allowed: Collection[str]
) -> dict[str, list[str]]:
    """The words most typical of records with the outcome, and of those without it."""
    if not allowed or positive.all() or not positive.any():
        return {"for": [], "against": []}
    vocabulary = sorted(allowed)
    holds: Any = CountVectorizer(analyzer=_lowered, vocabulary=vocabulary, binary=True).transform(
        records
    )
    inside, outside = (
        np.asarray(holds[rows].mean(axis=0)).ravel() for rows in (positive, ~positive)
    )
    overall = np.asarray(holds.sum(axis=0)).ravel() / len(records)
    error = np.sqrt(overall * (1 - overall) * (1 / positive.sum() + 1 / (~positive).sum()))
    surprise: Floats = (inside - outside) / np.maximum(error, 1e-9)
    return {
        side: [
            vocabulary[place]
            for place in np.argsort(-sign * surprise)[:_TOP_WORDS]
            if sign * surprise[place] > 3
        ]
        for side, sign in (("for", 1), ("against", -1))
    }
