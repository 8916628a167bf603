import pytest

from combiner.strategies.quotes import count_habits, restyle
from combiner.strategies.word import WordLevel
from combiner.strategy import Setup
from mtcore.types import Hypothesis, Pool, Segment
from tests.support import EN_ES, pool

ENGINES = ("a", "b", "c")


@pytest.mark.parametrize("skeleton", ["agreement", "each"])
@pytest.mark.parametrize("alignment", ["ter", "ihmm"])
@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["We saw the red car", "We see a red car", "We see the blue car"], "We see the red car"),
        (
            ["They sell fish today", "They buy fresh fish today", "They sell fresh fish here today"],
            "They sell fresh fish today",
        ),
        (["It works. Thanks for asking me", "It works.", "It works."], "It works."),
        (["It works", "It works very well indeed", "It works very well indeed"], "It works very well indeed"),
        (["我明天去北京。", "我今天到北京。", "我今天去南京。"], "我今天去北京。"),
        (["i met Anna here", "I met anna here", "I met Anna Here"], "I met Anna here"),
    ],
)
def test_untuned_the_majority_wins_each_slot(texts, expected, skeleton, alignment):
    strategy = WordLevel(Setup(ENGINES, options={"skeleton": skeleton, "alignment": alignment}))
    assert strategy.combine([pool(texts)])[0][0].text == expected


def test_lower_ranks_break_a_tie_between_first_ones():
    lists = {"a": ["un gato negro", "un gato gris"], "b": ["un gato blanco", "un gato negro"]}
    tied = Pool(
        Segment("", EN_ES), {engine: tuple(map(Hypothesis, own)) for engine, own in reversed(lists.items())}
    )
    assert WordLevel(Setup(ENGINES)).combine([tied])[0][0].text == "un gato negro"


def test_a_pool_takes_the_quotes_of_the_references_or_else_of_the_majority():
    mixed, trust = (
        pool(['Er sagt "geht\'s".', 'Sie sagt "geht\'s".', "Es sagt „geht’s“."]),
        dict.fromkeys(ENGINES, 1),
    )
    assert restyle(mixed, count_habits(["„Wie geht’s?“"]), trust).lists["a"][0].text == "Er sagt „geht’s“."
    assert restyle(mixed, {}, trust).lists["c"][0].text == 'Es sagt "geht\'s".'
