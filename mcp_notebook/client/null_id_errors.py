"""Works out which request an error with `"id": null` was meant for."""

from mcp_notebook.client.failures import ErrorAnswer


class StrayErrors:
    """Such an error is pinned on a request only when nothing else can have caused it."""

    def __init__(self) -> None:
        self._errors: list[ErrorAnswer] = []
        self._suspects: set[int] = set()
        self._newest = 0
        self._excuses: list[int] = []
        """Some servers answer a notification this way. Each is noted by the request that went before it."""

    def sent(self, request: int | None) -> None:
        if request is None:
            self._excuses.append(self._newest)
        else:
            self._newest = request

    def answered(self, request: int) -> None:
        self._suspects.discard(request)
        self._excuses = [before for before in self._excuses if before >= request]

    def abandoned(self, request: int) -> None:
        if request in self._suspects:
            self._suspects.remove(request)
            del self._errors[:1]

    def add(self, error: ErrorAnswer, waiting: set[int]) -> None:
        if self._excuses:
            del self._excuses[0]
        else:
            self._errors.append(error)
            self._suspects |= waiting

    def take_certain(self) -> list[tuple[int, ErrorAnswer]]:
        """Once no more requests are left than there are errors, each of them has had its own."""
        if not self._errors or len(self._suspects) > len(self._errors):
            return []
        errors, suspects, self._errors, self._suspects = self._errors, self._suspects, [], set()
        message = ", or ".join(dict.fromkeys(error.message for error in errors))
        return [(number, ErrorAnswer(errors[0].code, message, errors[0].data)) for number in suspects]
