"""Puts the package's programs and lazily imported modules into a PyInstaller bundle."""

from pathlib import Path

import kernelpack

_PACKAGE = Path(kernelpack.__file__).parent
# The CPU compiler stays out: it would bring all of LLVM with it.
_BUNDLED = ("bin/kernelpack", "libexec/kernelpack/toolkit/**/*", "**/*.kpk")

hiddenimports = [f"kernelpack.{module}" for module in kernelpack._LAZY]
# An application that uses these imports them itself. Any other would grow by gigabytes.
excludedimports = ["jax", "torch"]
datas = [
    (str(file), str(file.parent.relative_to(_PACKAGE.parent)))
    for pattern in _BUNDLED
    for file in _PACKAGE.glob(pattern)
    if file.is_file()
]
