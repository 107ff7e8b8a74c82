"""The secrets of a session, and how values look without them."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from mcp_notebook.masking.finder import Finder, Found, Reading
from mcp_notebook.masking.json_strings import replace_strings, strings_in, with_numbers
from mcp_notebook.masking.placeholders import MASK, label_for, placeholder, placeholders_in, with_placeholders
from mcp_notebook.masking.randomness import random_parts
from mcp_notebook.masking.recognising import SHORTEST_SECRET, Digits, Named, is_long_enough

_BATCH = 200
_NAME = re.compile(r"[\w ./-]+")


@dataclass(frozen=True, slots=True)
class Masker:
    """Replaces the secrets that were known when it was made."""

    finder: Finder
    names: frozenset[str]
    """Names of servers, tools, properties and choices that hold a secret, and stay as they are."""
    replacement: Callable[[Found], str]

    def text(self, text: str, reading: Reading = "data") -> str:
        if (
            len(text) < SHORTEST_SECRET
            or not (found := self.finder.find(text, reading))
            or text in self.names
        ):
            return text
        parts: list[str] = []
        end = 0
        for each in found:
            if each.start >= end:
                parts += (text[end : each.start], self.replacement(each))
            end = max(end, each.end)
        return "".join([*parts, text[end:]])

    def json(self, value: Any, reading: Reading = "data") -> Any:
        """A JSON value, copied if need be. Its keys are read as names."""
        if not self.finder.margin:
            return value
        strings, keys = strings_in(value)
        return replace_strings(value, self._changed(strings, reading), self._changed(keys, "name"))

    def _changed(self, texts: list[str], reading: Reading) -> dict[str, str]:
        """Each text that masking changes. One search of many short texts is far quicker than one of each."""
        if len(texts) > _BATCH:
            batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
            texts = [text for batch in batches if self.finder.suspects("\n".join(batch)) for text in batch]
        return {text: masked for text in texts if (masked := self.text(text, reading)) != text}

    def cut(self, text: str, limit: int, reading: Reading) -> str:
        """Masking comes first, or the cut could split a secret and leave its start."""
        margin = self.finder.margin
        if len(text) > limit + 2 * margin:  # a huge text is not searched to its end
            head = self.text(text[: limit + 2 * margin], reading)
            return head[: min(limit - 1, max(len(head) - margin, 0))] + "…"
        whole = self.text(text, reading)
        return whole if len(whole) <= limit else whole[: limit - 1] + "…"


class Redactor:
    """Learns secrets, and never forgets one. Any thread may use it."""

    views: Masker
    """Shows each secret as `***`."""
    files: Masker
    """Gives each secret a placeholder of its own, so that replay tells calls apart."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listeners: list[Callable[[], None]] = []
        self.clear()

    def clear(self) -> None:
        self.secrets: list[Named] = []
        self._uses: Counter[str] = Counter()
        self._labels: dict[str, str] = {}
        """For each secret, what its placeholder holds. Replaced, never changed."""
        self._spellings: dict[str, str] = {}
        self._random: dict[str, str] = {}
        self._numbers: set[str] = set()
        """The secrets that were given as numbers."""
        self._in_names: frozenset[str] = frozenset()
        self._names: frozenset[str] = frozenset()
        self._rebuild()

    @property
    def version(self) -> int:
        """Grows with each new secret."""
        return len(self._labels)

    def add(self, secret: str, name: str = "") -> None:
        self.learn([(name, secret)])

    def learn(self, secrets: Iterable[Named]) -> list[str]:
        """Hide each from now on: as it is, line by line, and as a URL spells it. Returns those kept."""
        found = [(name, secret) for name, secret in secrets if is_long_enough(secret)]
        self._numbers.update([secret for _, secret in found if isinstance(secret, Digits)])
        if all(secret in self._spellings for _, secret in found):
            return [secret for _, secret in found]
        with self._lock:
            spellings, random, labels = dict(self._spellings), dict(self._random), dict[str, str]()
            for name, secret in found:
                if secret in spellings:
                    continue
                lines, in_url = map(str.strip, secret.splitlines()), quote(secret, safe="", errors="replace")
                for spelling in filter(is_long_enough, (secret, *lines, in_url)):
                    spellings.setdefault(spelling, secret)
                for part in random_parts(secret, is_secret=True):
                    random.setdefault(part, secret)
                self.secrets.append((name, secret))
                labels[secret] = label_for(name, secret, self._uses)
            self._spellings, self._random = spellings, random
            self._rebuild(labels)
        for listener in self._listeners:
            listener()
        return [secret for _, secret in found]

    def spare(self, names: Iterable[str]) -> None:
        """Leave these names alone if they hold a made-up secret, such as the password `postgres`."""
        made_up = {secret: secret.lower() for secret in self._labels if secret not in self._random.values()}
        if not made_up:
            return
        met = [
            (secret, name)
            for name in names
            for secret, folded in made_up.items()
            if folded in name.lower() and (name == secret or _NAME.fullmatch(name))
        ]
        if not met:
            return
        with self._lock:
            self._in_names |= {secret for secret, _ in met}
            self._names |= {name for _, name in met if not self._holds_a_token(name)}
            self._rebuild()

    def _holds_a_token(self, name: str) -> bool:
        return any(found.secret in self._random.values() for found in self.views.finder.find(name, "name"))

    def _rebuild(self, added: Mapping[str, str] = {}) -> None:
        finder, labels = Finder(self._spellings, self._random, self._in_names), {**self._labels, **added}
        self.views = Masker(finder, self._names, lambda _: MASK)
        self.files = Masker(finder, self._names, lambda found: placeholder(labels[found.secret], found.piece))
        self._labels = labels  # last, so that whoever sees the new version masks with it

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Call `listener` after each new secret, on the thread that added it. Returns the way to stop."""
        self._listeners = [*self._listeners, listener]

        def unsubscribe() -> None:
            self._listeners = [other for other in self._listeners if other is not listener]

        return unsubscribe

    def for_file(self, value: Any) -> Any:
        """A JSON value as a file holds it. Doing this twice changes nothing more."""
        return self.files.json(value)

    def restore(self, value: Any) -> Any:
        """A JSON value from a file, with our own secrets in the place of their placeholders."""
        secrets = {placeholder(label): secret for secret, label in self._labels.items()}
        value = with_numbers(
            value, {mark: int(each) for mark, each in secrets.items() if each in self._numbers}
        )
        return with_placeholders(value, lambda match: secrets.get(match[0], match[0]))

    def may_stand_for(self, recorded: Any, asked: Any) -> bool:
        """Whether two values that differ only in their placeholders can mean the same secrets."""
        ours = set(self._labels.values())
        return all(
            old[0] in (MASK, new[0])
            or (old["label"] not in ours and old.group("name", "piece") == new.group("name", "piece"))
            for old, new in zip(placeholders_in(recorded), placeholders_in(asked), strict=False)
        )
