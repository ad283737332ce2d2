import functools

import pytest
from built_pack import BuiltPack


@pytest.fixture(scope="session")
def build(kernelpack, tmp_path_factory):
    """Builds a source, once for each device and list of options."""

    @functools.cache
    def build_once(source, *options, device="cpu"):
        return BuiltPack(kernelpack, tmp_path_factory.mktemp("pack"), device, source, *options)

    return build_once
