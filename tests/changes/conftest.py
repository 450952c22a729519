import pytest

from tests.changes.scripts import PROJECT, git
from tests.scripts import write
from tests.workspace.conftest import backend, bubblewrap_is_denied  # noqa: F401


@pytest.fixture
def project():
    """A repository whose `add` subtracts, with a test of that which fails, and two that pass."""
    write(PROJECT)
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message", "Start")
