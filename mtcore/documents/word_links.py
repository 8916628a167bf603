"""Which words of a translation go with which words of its source, without a trained model.

Each pair of tokens gets an affinity from what the two look like, and from whatever the engine reported.
Sinkhorn's scaling turns affinities into a soft one-to-one matching, so a word that is claimed is lost to the
others. A few rounds then favour links whose neighbours are linked too, in order or swapped, which carries
the evidence of names, numbers, punctuation and cognates to the words between them.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from mtcore.documents.function_words import meanings_in
from mtcore.text.languages import LanguagePair, base_language
from mtcore.text.tokens import Token
from mtcore.types import Alignment, Span

Matrix = NDArray[np.float64]

_PUNCTUATION, _NUMBER, _SMALL, _CONTENT = range(4)
_SHAPES = str.maketrans("“”„«»‘’‹›「」。、！？¿¡", '""""""""""".,!?((')


class Weights(NamedTuple):
    """Natural logs of odds, but for the last three."""

    cognate: float = 7.0
    same_meaning: float = 2.5
    small_for_small: float = -1.0
    small_for_content: float = -2.5
    word_for_punctuation: float = -5.0
    capitals_differ: float = -1.0
    length_differs: float = -1.0
    distance: float = -0.25
    unlinked_small: float = -1.5
    unlinked_content: float = -3.0
    reported: float = 9.0
    swapped: float = 0.4
    skipped: float = 0.3
    alone: float = 0.05


class Side(NamedTuple):
    forms: list[str]
    classes: NDArray[np.int_]
    meanings: NDArray[np.bool_]
    capitals: NDArray[np.int_]
    """1 or -1; 0 where a capital says nothing."""


def link_words(
    source: Sequence[Token],
    target: Sequence[Token],
    pair: LanguagePair,
    reported: Sequence[Alignment] = (),
    weights: Weights = Weights(),  # noqa: B008 - immutable
) -> Matrix:
    """For each source token and each target token, about how likely it is that they are linked."""
    one, other = _describe(source, pair.source), _describe(target, pair.target)
    scores = _looks(one, other, weights)
    given = np.zeros(scores.shape, dtype=bool)
    for alignment in reported:
        given[_covered(source, alignment.source), _covered(target, alignment.target)] = True
    # Within a reported phrase, looks still decide which word is which.
    scores += weights.reported * (2 * given - (given.any(axis=1, keepdims=True) | given.any(axis=0)))
    affinity = np.exp(scores)
    spare = [
        np.exp(np.where(side.classes == _CONTENT, weights.unlinked_content, weights.unlinked_small))
        for side in (one, other)
    ]
    rows, columns = (np.linspace(0, 1, 2 * len(side) + 1)[1::2] for side in (source, target))
    near = np.exp(weights.distance * np.abs(rows[:, None] - columns) * np.sqrt(scores.size) ** 0.5 * 4)
    links = _balance(affinity * near, *spare)
    for _ in range(3):
        links = _balance(affinity * np.sqrt(near) * _support(links, weights), *spare)
    # A word that one reported phrase leaves over still belongs to that phrase.
    spread: Matrix = links + 0.2 * given / np.maximum(1, given.sum(axis=0))
    return spread


def fold(word: str) -> str:
    """Without case, accents, or the variety of quotation marks."""
    letters = unicodedata.normalize("NFKD", word.casefold().translate(_SHAPES))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _describe(tokens: Sequence[Token], language: str) -> Side:
    language = base_language(language)
    known = meanings_in(language)
    meanings = np.zeros((len(tokens), 64), dtype=bool)
    classes, capitals = [], []
    for at, (text, _, _) in enumerate(tokens):
        rows = known.get(text.lower().replace("’", "'"), ())
        meanings[at, list(rows)] = True
        is_small = bool(rows) if known else len(text) <= 2 and text.islower()
        if any(map(str.isdigit, text)):
            classes.append(_NUMBER)
        else:
            classes.append(_SMALL if is_small else _CONTENT if any(map(str.isalpha, text)) else _PUNCTUATION)
        capitals.append(0 if at == 0 or language == "de" else text[0].isupper() - text[0].islower())
    return Side([fold(token.text) for token in tokens], np.array(classes), meanings, np.array(capitals))


def _looks(one: Side, other: Side, weights: Weights) -> Matrix:
    by_class = np.full((4, 4), weights.small_for_content)
    by_class[_PUNCTUATION, :] = by_class[:, _PUNCTUATION] = weights.word_for_punctuation
    np.fill_diagonal(by_class, weights.small_for_small)
    by_class[_CONTENT, _CONTENT] = 0
    scores: Matrix = by_class[one.classes[:, None], other.classes]
    lengths, other_lengths = (np.array([max(1, len(form)) for form in side.forms]) for side in (one, other))
    similarity = cdist(one.forms, other.forms, scorer=Indel.normalized_similarity)
    is_small = (one.classes == _SMALL)[:, None] | (other.classes == _SMALL)
    is_mark = (one.classes == _PUNCTUATION)[:, None]
    # Short words are alike by chance.
    trust = np.where(is_mark, 0.5, np.minimum(1, np.minimum(lengths[:, None], other_lengths) / 5))
    trust[one.classes == _NUMBER] = 1
    scores += weights.cognate * np.maximum(0, similarity - 0.4) / 0.6 * trust * ~is_small
    scores += weights.same_meaning * (one.meanings @ other.meanings.T)
    scores += weights.capitals_differ * (one.capitals[:, None] * other.capitals < 0)
    ratio = np.log(lengths[:, None] / lengths.mean() / (other_lengths / other_lengths.mean()))
    scores += weights.length_differs * np.abs(ratio) * ~is_small
    return scores


def _covered(tokens: Sequence[Token], span: Span) -> slice:
    first = bisect_right(tokens, span.start, key=lambda token: token.end)
    return slice(first, bisect_left(tokens, span.end, key=lambda token: token.start))


def _balance(affinity: Matrix, spare_rows: Matrix, spare_columns: Matrix) -> Matrix:
    """Scale rows and columns until each, with its share for staying unlinked, sums to about 1."""
    columns = np.ones(affinity.shape[1])
    for _ in range(12):
        rows = 1 / (affinity @ columns + spare_rows)
        columns = 1 / (rows @ affinity + spare_columns)
    balanced: Matrix = rows[:, None] * affinity * columns
    return balanced


def _support(links: Matrix, weights: Weights) -> Matrix:
    """How well each link would sit with the links of the words before and after it."""
    height, width = links.shape
    padded = np.zeros((height + 6, width + 6))
    padded[3:-3, 3:-3] = links
    padded[2, 2] = padded[-3, -3] = 1  # the sentences' starts are linked, and so are their ends
    steps = {(1, 1): 1.0, (1, 2): weights.skipped, (2, 1): weights.skipped, (2, 2): weights.skipped}
    steps |= {(1, -1): weights.swapped, (1, -2): weights.swapped / 2, (1, 3): weights.skipped / 2}

    def towards(sign: int) -> Matrix:
        total = np.full(links.shape, weights.alone)
        for (down, right), weight in steps.items():
            top, left = 3 + sign * down, 3 + sign * right
            total += weight * padded[top : top + height, left : left + width]
        return total

    return towards(-1) * towards(1) * 4
