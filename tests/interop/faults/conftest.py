import os

import pytest


@pytest.fixture
def scaled():
    """Multiplies a count or a duration by `BERGY_FAULT_SCALE`."""
    return lambda amount: max(1, round(amount * float(os.environ.get("BERGY_FAULT_SCALE", "1"))))
