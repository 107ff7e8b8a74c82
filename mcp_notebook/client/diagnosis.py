"""The one place that decides what became of a failed request, and says so in the server's own words.

| It | Error | May be sent again |
|---|---|---|
| did not run | `ConnectError`, with `did_not_run` | yes |
| ran and failed | `ToolError` | no |
| may have run | `ConnectionLost` or `CallTimeout` | no |
"""

import contextlib
import re
import ssl
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import TypeVar

from mcp_notebook.client.failures import (
    METHOD_NOT_FOUND,
    Broken,
    ErrorAnswer,
    HttpRefusal,
    NotSent,
    SignInFailed,
    Unreachable,
    UnreadableCertificates,
    Unusable,
    WebPage,
)
from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.client.stdio import StdioServer
from mcp_notebook.errors import CallTimeout, ConnectError, ConnectionLost, McpNotebookError, ToolError
from mcp_notebook.masking import MASK, mask, mask_json, shorten
from mcp_notebook.masking.randomness import random_parts
from mcp_notebook.text.doors import by_door, option
from mcp_notebook.text.values import brief

E = TypeVar("E", bound=McpNotebookError)

_VISIT_FIRST = -32042
_PATH_ADVICE = "Check the URL's path, which often ends in /mcp."
_STATUS_ADVICE = {
    404: _PATH_ADVICE,
    405: _PATH_ADVICE,
    407: "A proxy wants a password. Put it in the proxy's URL.",
    413: "Send less at once.",
    429: "It is limiting requests, so wait and try again.",
}
# Only a guess at the cause, so it is left out when the server gives one.
_STATUS_GUESS = {
    403: "The credentials lack a permission, or the server refuses this host.",
}
# By HTTP's own rules, these reject a request before anything acts on it.
_REJECTED = {301, 307, 308, 401, 403, 404, 405, 406, 407, 410, 411, 413, 414, 415, 421, 426, 429, 431}
_ABOUT_ACCESS = {401, 403, 429}
_VARIABLE_NAME = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*_(?:TOKEN|KEY|SECRET|PASSWORD|URL|URI|ID)\b")
_MAY_HAVE_RUN = "The call may have run, so it was not repeated."
_DID_NOT_RUN = "The call did not run."


def may_be_lost_session(error: Exception) -> bool:
    """The protocol asks for 404 when a session is unknown, but many servers answer 400."""
    return isinstance(error, HttpRefusal) and error.had_session and error.status in (400, 404)


def is_lost_session(refusal: Exception, probe: Exception | None) -> bool:
    """Whether a request was rejected for an expired session, given the error of a later `tools/list`.

    A status cannot tell, as a tool that ran may fail under the same one. So a request that runs
    nothing must have been refused alike.
    """
    if not (isinstance(refusal, HttpRefusal) and isinstance(probe, HttpRefusal)):
        return False
    words = [re.sub(r"[\w-]*\d[\w-]*", "", each.text) for each in (refusal, probe)]  # without ids and times
    return (refusal.status, words[0]) == (probe.status, words[1])


def connect_error(
    name: str, error: Exception, context: RequestContext, stdio: StdioServer | None
) -> ConnectError:
    """Whatever was waiting for this connection did not run."""
    failed = ConnectError(_why_no_connection(name, error, context, stdio))
    failed.did_not_run = True
    return _with_retry_hints(failed, error) if not stdio else failed


def _why_no_connection(
    name: str, error: Exception, context: RequestContext, stdio: StdioServer | None
) -> str:
    output_note = stdio.output_note if stdio else ""
    match error:
        case McpNotebookError():
            return str(error)
        case TimeoutError():
            return (
                f"{name} did not answer within {context.timeout:g} s.{_null_id_note(context)}{output_note}\n"
                f"If it is only slow to start, raise {option('timeout')}."
            )
        case Broken() | NotSent() if stdio:
            return f"{name} {stdio.exit_reason} before it answered.{output_note}\n{_start_advice(stdio)}"
        case Broken() | NotSent():
            return f"{name} ended the connection before it answered: {_reason(error)}."
        case ErrorAnswer():
            return f"{name} refused to connect: {_error_text(error)}{output_note and '.'}{output_note}"
        case Unusable():
            return f"{name} {error}.{output_note}"
        case Unreachable() | HttpRefusal() | SignInFailed() | WebPage():
            return _http_message(name, error)
    return f"{name} did not answer as an MCP server does: {_reason(error)}.{output_note}"


def request_error(
    name: str, what: str, error: Exception, context: RequestContext, stdio: StdioServer | None
) -> McpNotebookError:
    match error:
        case McpNotebookError():
            return error
        case TimeoutError():
            return CallTimeout(
                f"{name} did not answer {what} within {context.timeout:g} s, so it was told to cancel."
                f"{_null_id_note(context)} {_MAY_HAVE_RUN}\n"
                f"To wait longer, use tool.options(timeout=…) or connect with {option('timeout')}."
            )
        case ErrorAnswer():
            return ToolError(_error_text(error))
        case Unusable():
            return ToolError(f"{name} {error}. {_MAY_HAVE_RUN}")
        case HttpRefusal():
            return _with_retry_hints(_refusal_error(name, error, context), error)
        case Unreachable() | SignInFailed():
            return _with_retry_hints(_rejection_error(_http_message(name, error), context), error)
        case WebPage():
            return ConnectError(f"{_http_message(name, error)} {_MAY_HAVE_RUN}")
        case NotSent():
            return _with_retry_hints(_rejection_error(f"{name} keeps ending its connection.", context), error)
    reason = stdio.exit_reason if stdio else f"broke the connection ({_reason(error)})"
    return ConnectionLost(
        f"{name} {reason} during {what}.{stdio.output_note if stdio else ''}\n"
        f"{_MAY_HAVE_RUN} The next call reconnects."
    )


def lost_session_error(name: str, refusal: Exception) -> ConnectError:
    error = ConnectError(f"{name} keeps forgetting its session: {shorten(str(refusal), 500)}\n{_DID_NOT_RUN}")
    error.did_not_run = error.is_transient = True
    return error


def _refusal_error(name: str, refusal: HttpRefusal, context: RequestContext) -> McpNotebookError:
    status, error, message = refusal.status, refusal.error, _http_message(name, refusal)
    if error and (refusal.is_addressed or error.code == METHOD_NOT_FOUND):
        if status in _ABOUT_ACCESS:  # perhaps passed on from a service that the tool called
            return ConnectError(f"{message} {_MAY_HAVE_RUN}")
        return ToolError(_error_text(error))
    if may_be_lost_session(refusal) and status == 404:  # but the session lives, so something else is missing
        return ConnectError(f"{message} {_MAY_HAVE_RUN}")
    if status < 400 and status not in _REJECTED:  # this may be recorded, and a recording holds no address
        return ConnectionLost(f"{name} answered HTTP {status}, a redirect, as to a login. {_MAY_HAVE_RUN}")
    if status in _REJECTED:
        return _rejection_error(message, context)
    if 400 <= status < 500 and status != 408:
        return ToolError(message)
    return ConnectionLost(f"{message} {_MAY_HAVE_RUN}")


def _rejection_error(message: str, context: RequestContext) -> ConnectError:
    if context.has_begun:
        return ConnectError(f"{message} The call had begun, and was not finished.")
    error = ConnectError(f"{message} {_DID_NOT_RUN}")
    error.did_not_run = True
    return error


def is_transient(failure: Exception) -> bool:
    """Whether a later try may succeed."""
    match failure:
        case HttpRefusal():
            return failure.status in (408, 429) or failure.status >= 500
        case SignInFailed():
            return failure.is_transient
        case Unreachable() | Broken() | NotSent() | TimeoutError():
            return not (_tls_error(failure) or isinstance(failure, UnreadableCertificates))
    return False


def _with_retry_hints(error: E, failure: Exception) -> E:
    error.is_transient = is_transient(failure)
    if isinstance(failure, HttpRefusal):
        error.retry_after = _seconds_in(failure.headers.get("retry-after", ""))
    return error


def _seconds_in(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after):
        return float(retry_after)
    with contextlib.suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None


def _error_text(error: ErrorAnswer) -> str:
    said = shorten(error.message, 2_000)
    if pages := "".join(_pages_to_visit(error)):
        return f"{said}\nVisit this, and then call again:{pages}"
    if error.data in (None, ""):
        return said
    return f"{said} (error {error.code}: {brief(mask_json(error.data), 500)})"


def _pages_to_visit(error: ErrorAnswer) -> Iterator[str]:
    match error.data:
        case {"elicitations": list(pages)} if error.code == _VISIT_FIRST:
            for page in pages[:10]:
                if isinstance(page, dict) and "url" in page:
                    yield f"\n  {shorten(str(page.get('message', '')), 500)}\n  {mask(str(page['url']))}"


def _token_advice() -> str:
    header = by_door(
        'headers={"Authorization": f"Bearer {token}"}', '--header "Authorization: Bearer ${TOKEN}"'
    )
    return f"Pass a valid token with {header}"


def _env_advice(name: str) -> str:
    return f"Pass one with {by_door(f'env={{{name!r}: …}}', f'--env {name}')}."


def _http_message(name: str, failure: Unreachable | HttpRefusal | SignInFailed | WebPage) -> str:
    match failure:
        case HttpRefusal():
            return f"{_status_message(name, failure)} {_status_advice(failure)}".strip()
        case SignInFailed():
            asked = f"{_status_message(name, failure.refusal)}\n" if failure.refusal else ""
            failed = f"Signing in to {name} failed: {shorten(failure.reason, 600)}."
            return f"{asked}{failed}\n{_token_advice()}, or try again."
        case UnreadableCertificates():
            return (
                f"{name} was not contacted. SSL_CERT_FILE names {failure.file}, which cannot be read: "
                f"{_reason(failure)}. Set it to a PEM file, or unset it."
            )
        case WebPage():
            said = f" It says: {shorten(str(failure), 200).rstrip('.')}." if str(failure) else ""
            return (
                f"{name} answered with a web page, as a login or a proxy does.{said} Check the URL and token."
            )
    if isinstance(tls := _tls_error(failure), ssl.SSLCertVerificationError):
        return (
            f"The TLS certificate of {name} is not trusted: {_reason(tls)}. "
            f"If its authority is your own, give its file as {option('ca_file')} or SSL_CERT_FILE."
        )
    if tls:
        return f"No TLS connection to {name} could be made: {_reason(tls)}. Check that it serves https://."
    advice = "Check the URL, and that the server is running."
    if failure.proxy:
        advice = f"Check {failure.proxy}, or add the server's host to NO_PROXY."
    return f"{name} could not be reached{_route(failure.proxy)}: {_reason(failure)}. {advice}"


def _route(proxy: str | None) -> str:
    return f" through the proxy in {proxy}" if proxy else ""


def _status_message(name: str, refusal: HttpRefusal) -> str:
    text = refusal.text if refusal.status >= 400 else ""  # a redirect's body repeats its address
    said = _error_text(refusal.error) if refusal.error else shorten(text, 500)
    return f"{name} answered HTTP {refusal.status}{_route(refusal.proxy)}{said and ': '}{said.rstrip('.')}."


def _status_advice(refusal: HttpRefusal) -> str:
    if refusal.status < 400 and (location := refusal.headers.get("location")):
        return f"It redirects to {_without_secrets(location)} instead. If that is the server, connect to it."
    guess = _STATUS_GUESS.get(refusal.status, "")
    if refusal.status >= 500:
        guess = "The fault is the server's: try again later, or see its log."
    if refusal.status == 400:
        guess = f"It did not understand the request. Check the URL, or try {option('protocol', 'legacy')}."
    advice = _STATUS_ADVICE.get(refusal.status) or ("" if refusal.text else guess)
    if refusal.status == 401:
        advice = f"{_token_advice()}, or sign in with {option('oauth', 'browser')}."
    if refusal.error and advice == _PATH_ADVICE:  # an MCP server answered, so the path is right
        advice = ""
    wait = refusal.headers.get("retry-after")
    return f"{advice} It asks for Retry-After: {shorten(wait, 40)}.".strip() if wait else advice


def _without_secrets(location: str) -> str:
    """A server may put a ticket of its own in the address, under any name."""
    place = re.sub(r"(?<=//)[^/]*@|[?#;].*", "", location)
    for part in random_parts(place):
        place = place.replace(part, MASK)
    return shorten(place, 500) + ("?…" if "?" in location else "")


def _null_id_note(context: RequestContext) -> str:
    if not context.null_id_error:
        return ""
    return f" It sent an error that names no request: {shorten(context.null_id_error, 500).rstrip('.')}."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = (
            error.exceptions[0]
            if isinstance(error, BaseExceptionGroup)
            else error.__cause__ or error.__context__
        )


def _tls_error(error: Exception) -> ssl.SSLError | None:
    return next((cause for cause in _causes(error) if isinstance(cause, ssl.SSLError)), None)


def _reason(error: BaseException) -> str:
    """The deepest cause that has something to say."""
    texts = [
        text for cause in _causes(error) if (text := getattr(cause, "verify_message", None) or str(cause))
    ]
    return shorten(texts[-1] if texts else type(error).__name__, 500).rstrip(".")


def _start_advice(stdio: StdioServer) -> str:
    if stdio.process.status == 0 and stdio.is_python_script:
        return "A Python file must start its server, as with server.run() on its last line."
    if stdio.is_python_script and re.search(r"(?m)^ *(Syntax|Indentation|Name)Error: ", stdio.output_note):
        return "Fix the file, and try again."
    variable = _VARIABLE_NAME.search(stdio.output_note)
    inherits = "A server inherits only a few variables."
    if variable:
        return f"{inherits} {_env_advice(variable[0])}"
    return f"Check its arguments, and try its command in a shell. {inherits} {_env_advice('NAME')}"
