import pytest

pytest.register_assert_rewrite("support")

from support.command import Bergy  # noqa: E402
from support.loading import Loader  # noqa: E402


@pytest.fixture
def bergy(tmp_path):
    """The command, run in an empty folder."""
    with Bergy(tmp_path) as command:
        yield command


@pytest.fixture
def load(bergy):
    return Loader(bergy)
