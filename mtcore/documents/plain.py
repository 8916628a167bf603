"""Plain text: every line and all spacing stay, and so does the encoding if it can hold the translation."""

from collections.abc import Sequence

from mtcore.deadline import Deadline
from mtcore.documents.document import Document, Outcome
from mtcore.documents.options import DocumentOptions
from mtcore.documents.passage_reader import plain_passage
from mtcore.documents.saved import Saved
from mtcore.documents.splice import splice


class PlainText(Document):
    def __init__(self, content: bytes | str, options: DocumentOptions, deadline: Deadline) -> None:
        saved = Saved.read(content, options.name, options.encoding)
        super().__init__(
            saved, [plain_passage(saved.text, options.pair.source, options.domain)], options, deadline
        )

    def _assemble(self, outcomes: Sequence[Outcome], model: str) -> bytes | str:
        text = splice(self.saved.text, outcomes[0].edits)
        if text == self.saved.text or self.saved.holds(text):
            return self.saved.write(text)
        self.warnings.append(
            f"{self.options.name}: {self.saved.encoding} cannot hold the translation: it is UTF-8"
        )
        return text.encode()
