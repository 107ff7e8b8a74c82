import os

import pytest
from hypothesis import HealthCheck, settings

import mcp_notebook
from mcp_notebook import masking
from mcp_notebook.api.default import session
from mcp_notebook.client.handshake import KNOWN_HANDSHAKES
from mcp_notebook.session.history import History
from tests.support.kernel import running_kernel

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("MCP_NOTEBOOK_EXAMPLES", "200")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _fresh_session(monkeypatch):
    masking.current().clear()
    KNOWN_HANDSHAKES.clear()
    monkeypatch.setattr(session, "history", History())
    yield
    mcp_notebook.disconnect()


@pytest.fixture
def github():
    """The demo's tools."""
    mcp_notebook.connect("github", demo=True)
    return mcp_notebook.tools.github


@pytest.fixture(params=["old", "new"])
def era(request):
    return request.param


@pytest.fixture(scope="module")
def _module_kernel(tmp_path_factory):
    with running_kernel(tmp_path_factory.mktemp("kernel")) as kernel:
        yield kernel


@pytest.fixture
def kernel(_module_kernel):
    """A kernel with the extension loaded and nothing connected."""
    yield _module_kernel
    _module_kernel.prompts.clear()
    _module_kernel.run("%mcp_disconnect")
