"""Which words of a translation go with which words of its source, without a trained model.

Each pair of tokens gets an affinity from what the two look like, and from whatever the engine reported.
Sinkhorn's scaling turns affinities into a soft one-to-one matching, so a word that is claimed is lost to the
others. A few rounds then favour links whose neighbours are linked too, in order or swapped, which carries
the evidence of names, numbers, punctuation and cognates to the words between them.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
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

# Natural logs of odds, chosen on tuning data with benchmarks/tag_placement.py.
REPORTED = 14.0
COGNATE = 11.0
SAME_MEANING = 4.0
HINTED = 7.0
SMALL_FOR_SMALL = -1.0
SMALL_FOR_CONTENT = -2.5
WORD_FOR_PUNCTUATION = -5.0
CAPITALS_DIFFER = LENGTH_DIFFERS = DISTANCE = -1.0
UNLINKED_SMALL, UNLINKED_CONTENT = -1.5, -3.0

STEPS = {(1, 1): 2.0, (1, -1): 2.0, (1, -2): 1.0, (1, 2): 0.6, (2, 1): 0.6, (2, 2): 0.6, (1, 3): 0.3}
"""How much a link is supported by another that lies so many source and target words on."""
UNSUPPORTED = 0.1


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
    hinted: Sequence[Alignment] = (),
) -> Matrix:
    """For each source token and each target token, about how likely it is that they are linked."""
    one, other = _describe(source, pair.source), _describe(target, pair.target)
    scores = _looks(one, other)
    scores += HINTED * _grid(source, target, hinted) * (other.classes == _CONTENT)
    given = _grid(source, target, reported)
    # Within a reported phrase, looks still decide which word is which.
    scores += REPORTED * (2 * given - (given.any(axis=1, keepdims=True) | given.any(axis=0)))
    affinity = np.exp(scores)
    spare = [
        np.exp(np.where(side.classes == _CONTENT, UNLINKED_CONTENT, UNLINKED_SMALL)) for side in (one, other)
    ]
    rows, columns = (np.linspace(0, 1, 2 * len(side) + 1)[1::2] for side in (source, target))
    near = np.exp(DISTANCE * np.abs(rows[:, None] - columns) * scores.size**0.25)
    links = _balance(affinity * near, *spare)
    for _ in range(3):
        links = _balance(affinity * np.sqrt(near) * _support(links), *spare)
    # A word that one reported phrase leaves over still belongs to that phrase.
    spread: Matrix = links + 0.2 * given / np.maximum(1, given.sum(axis=0))
    return spread


@lru_cache(maxsize=20_000)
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


def _looks(one: Side, other: Side) -> Matrix:
    by_class = np.full((4, 4), SMALL_FOR_CONTENT)
    by_class[_PUNCTUATION, :] = by_class[:, _PUNCTUATION] = WORD_FOR_PUNCTUATION
    np.fill_diagonal(by_class, SMALL_FOR_SMALL)
    by_class[_CONTENT, _CONTENT] = 0
    scores: Matrix = by_class[one.classes[:, None], other.classes]
    lengths, other_lengths = (np.array([max(1, len(form)) for form in side.forms]) for side in (one, other))
    similarity = cdist(one.forms, other.forms, scorer=Indel.normalized_similarity)
    is_small = (one.classes == _SMALL)[:, None] | (other.classes == _SMALL)
    is_mark = (one.classes == _PUNCTUATION)[:, None]
    # Short words are alike by chance.
    trust = np.where(is_mark, 0.5, np.minimum(1, np.minimum(lengths[:, None], other_lengths) / 5))
    trust[one.classes == _NUMBER] = 1
    scores += COGNATE * np.maximum(0, similarity - 0.4) / 0.6 * trust * ~is_small
    scores += SAME_MEANING * (one.meanings @ other.meanings.T)
    scores += CAPITALS_DIFFER * (one.capitals[:, None] * other.capitals < 0)
    ratio = np.log(lengths[:, None] / lengths.mean() / (other_lengths / other_lengths.mean()))
    scores += LENGTH_DIFFERS * np.abs(ratio) * ~is_small
    return scores


def _grid(source: Sequence[Token], target: Sequence[Token], links: Sequence[Alignment]) -> NDArray[np.bool_]:
    grid = np.zeros((len(source), len(target)), dtype=bool)
    for link in links:
        grid[_covered(source, link.source), _covered(target, link.target)] = True
    return grid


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


def _support(links: Matrix) -> Matrix:
    """How well each link would sit with the links of the words before and after it."""
    height, width = links.shape
    padded = np.zeros((height + 6, width + 6))
    padded[3:-3, 3:-3] = links
    padded[2, 2] = padded[-3, -3] = 1  # the sentences' starts are linked, and so are their ends

    def towards(sign: int) -> Matrix:
        total = np.full(links.shape, UNSUPPORTED)
        for (down, right), weight in STEPS.items():
            top, left = 3 + sign * down, 3 + sign * right
            total += weight * padded[top : top + height, left : left + width]
        return total

    return towards(-1) * towards(1)
