"""Where a hypothesis stands after each word. Two hypotheses are joined only at equal standing.

A standing is the paired marks, numbers and fixed spans used so far, and the number of long words still to
come in the clause. The first keeps those from being lost or repeated. The second does the same for a word
that engines put in different places, such as a German verb.
"""

from collections.abc import Iterable, Sequence

from confusion.votes import Ballot

LONG_WORD = 4
"""Characters. Shorter words are mostly articles and prepositions, which may come and go."""
_CLAUSE_ENDS = frozenset(".,;:!?。，；：！？،؛؟।")


def standings(ballot: Ballot, hypotheses: Iterable[Sequence[int]]) -> list[list[int]]:
    """A number for each piece of each hypothesis; equal standings have equal ones, and the start has 0."""
    tokens = [piece.lstrip() for piece in ballot.pieces]
    is_long = [len(token) >= LONG_WORD for token in tokens]
    ends_clause = [token in _CLAUSE_ENDS for token in tokens]
    # A bag of guarded pieces is known by the sum of their hashes.
    guarded = [hash(str(guard)) if guard >= 0 else 0 for guard in ballot.guards]
    numbers = {(0, 0): 0}
    rows = []
    for pieces in hypotheses:
        row, used, owed = [], sum(guarded[piece] for piece in pieces), 0
        for piece in reversed(pieces):
            if ends_clause[piece]:
                owed = 0
            row.append(numbers.setdefault((used, owed), len(numbers)))
            used -= guarded[piece]
            owed += is_long[piece]
        rows.append(row[::-1])
    return rows
