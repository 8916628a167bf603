"""A reply of the wrong length cannot be paired with its segments by position."""

from collections.abc import Sequence

from engines.wrapper import Wrapper
from mtcore.engine import Call, Reply
from mtcore.errors import EngineError
from mtcore.types import Answer, Segment


class Counted(Wrapper):
    """Gives one answer a segment, if need be by asking for each alone."""

    async def translate(self, segments: Sequence[Segment], call: Call) -> Reply:
        reply = await self.inner.translate(segments, call)
        if len(reply.answers) == len(segments):
            return reply
        if len(segments) == 1:
            raise EngineError(f"{len(reply.answers)} translations came back for one segment")
        answers: list[Answer] = []
        for segment in segments:
            answers += (await self.translate([segment], call)).answers
        return Reply(tuple(answers))
