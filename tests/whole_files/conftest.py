import pytest


@pytest.fixture
def target(device):
    """What to build for. A test on the CPU builds for a GPU too, since that needs none."""
    return "sm_90,cpu" if device == "cpu" else "native"
