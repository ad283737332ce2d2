"""The exceptions and the warning that kernelpack raises."""


class Error(Exception):
    """The base of kernelpack's exceptions. The message names what failed and what to do next."""


class InvalidArgumentError(Error, ValueError, TypeError):
    """The caller passed something that cannot be right."""


class NotFoundError(Error, LookupError):
    """A file, module, kernel, variable, compiler or device is missing."""


class CorruptError(Error):
    """Stored bytes are truncated, altered or not of the expected format."""


class UnsupportedError(Error):
    """Valid, but not on this device, target or release."""


class CompileError(Error):
    """A compiler refused the code, crashed or hung."""


class LinkError(Error):
    """Inputs could not be linked."""


class DeviceError(Error):
    """The driver or a running kernel reported a fault."""


class FileError(Error, OSError):
    """The operating system refused a file operation."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class LimitError(Error):
    """The input is past a documented limit of size or nesting."""


class UntrustedError(Error):
    """A signature is required, and is missing or wrong."""


class KernelpackWarning(UserWarning):
    """Something that did not stop an operation but deserves a look, such as an ignored option."""
