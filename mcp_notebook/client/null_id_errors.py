"""Works out which request an error with `"id": null` was meant for."""

from mcp_notebook.client.failures import ErrorAnswer


class NullIdErrors:
    """Such an error fails a request only when nothing else can have caused it."""

    def __init__(self) -> None:
        self._errors: list[ErrorAnswer] = []
        self._candidates: set[int | str] = set()
        self._newest = 0
        self._notifications: list[int] = []
        """Notifications that may yet get such an error, each as the id of the request sent before it."""

    def sent(self, request: int | str | None) -> None:
        if request is None:
            self._notifications.append(self._newest)
        elif isinstance(request, int):  # ids count up, except the SDK's text ids for subscriptions
            self._newest = request

    def answered(self, request: int | str) -> None:
        self._candidates.discard(request)
        if isinstance(request, int):
            self._notifications = [before for before in self._notifications if before >= request]

    def abandoned(self, request: int | str) -> None:
        if request in self._candidates:
            self._candidates.remove(request)
            del self._errors[:1]

    def add(self, error: ErrorAnswer, waiting: set[int | str]) -> None:
        if self._notifications:
            del self._notifications[0]
        else:
            self._errors.append(error)
            self._candidates |= waiting

    def take_certain(self) -> list[tuple[int | str, ErrorAnswer]]:
        """The requests that must have failed: with two errors and two unanswered requests, both did."""
        if not self._errors or len(self._candidates) > len(self._errors):
            return []
        errors, candidates, self._errors, self._candidates = self._errors, self._candidates, [], set()
        message = ", or ".join(dict.fromkeys(error.message for error in errors))
        return [(number, ErrorAnswer(errors[0].code, message, errors[0].data)) for number in candidates]
