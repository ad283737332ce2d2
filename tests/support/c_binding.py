"""A ctypes binding that is made by reading kernelpack.h, as another language's would be."""

import ctypes
import re
from pathlib import Path

import numpy as np

HEADER = Path(__file__).parents[2] / "include/kernelpack/kernelpack.h"
_CODE = re.sub(r"(?s)/\*.*?\*/", "", HEADER.read_text(encoding="utf-8"))

CONSTANTS = {name: int(value) for name, value in re.findall(r"\bKP_(\w+) =? ?(\d+)", _CODE)}
# Each is a result, and a list of parameters.
FUNCTIONS = {
    name: (result, [] if parameters == "void" else re.split(r",\s+", parameters))
    for result, name, parameters in re.findall(r"(?m)^([\w *]+) (kp_\w+)\(([^)]*)\);", _CODE)
}

_TYPES = {
    "void": None,
    "double": ctypes.c_double,
    "const char*": ctypes.c_char_p,
    "kp_warning_handler": ctypes.c_void_p,
    **{f"{n}_t": getattr(ctypes, f"c_{n}") for n in ("uint8", "uint32", "int64", "uint64")},
    **dict.fromkeys(re.findall(r"typedef uint32_t (\w+);", _CODE), ctypes.c_uint32),
}


def _type_of(spelling):
    return ctypes.c_void_p if "*" in spelling and spelling not in _TYPES else _TYPES[spelling]


def _declare_struct(name, body):
    fields = []
    for spelling, field, extent in re.findall(r"(\w[\w *]*) (\w+)(?:\[(\d)\])?;", body):
        fields.append((field, _type_of(spelling) * int(extent) if extent else _type_of(spelling)))
    _TYPES[name] = type(name, (ctypes.Structure,), {"_fields_": fields})
    return _TYPES[name]


STRUCTS = {
    name: _declare_struct(name, body)
    for name, body in re.findall(r"(?s)typedef struct (\w+) \{(.*?)\}", _CODE)
}


class CError(Exception):
    """Its text is the status's name and the message: "NOT_FOUND: Cannot open ..."."""


def resized(struct, size, tail=b""):
    """The struct's bytes as another release's header has them. `tail` follows its known fields."""
    data = (size.to_bytes(4, "little") + bytes(struct)[4:] + tail).ljust(size, b"\0")[:size]
    return ctypes.create_string_buffer(data, size)


class Library:
    """`c.pack_open(path)` calls kp_pack_open, gives its handle, and raises its error.
    `c.OK` is KP_OK, and `c.raw` has the functions as they are."""

    def __init__(self, file):
        self.raw = ctypes.CDLL(str(file))
        self.__dict__.update(CONSTANTS)
        for name, (result, parameters) in FUNCTIONS.items():
            function = getattr(self.raw, name)
            function.restype = _type_of(result)
            function.argtypes = [_type_of(each.rpartition(" ")[0]) for each in parameters]
            setattr(self, name.removeprefix("kp_"), self._wrap(name, function))

    def _wrap(self, name, function):
        parameters = FUNCTIONS[name][1]
        if parameters[-1:] != ["kp_error** error"]:
            return function

        def call(*given):
            # If the last parameter before the error is left out, it is the result.
            given = [self._plain(value) for value in given]
            result = None
            if len(given) == len(parameters) - 2:
                result = self._result_for(parameters[-2].rpartition(" ")[0])
                given.append(ctypes.byref(result))

            error = ctypes.c_void_p(1)
            self._check(function(*given, ctypes.byref(error)), error)
            if parameters[-2].startswith("kp_strings**"):
                return self._take_strings(result)
            return getattr(result, "value", result)

        return call

    def _result_for(self, spelling):
        pointee = spelling.removesuffix("*")
        return self.new(pointee.removeprefix("kp_")) if pointee in STRUCTS else _type_of(pointee)()

    @staticmethod
    def _plain(value):
        if isinstance(value, (str, Path)):
            return str(value).encode()
        if isinstance(value, np.ndarray):
            return value.ctypes.data_as(ctypes.c_void_p)
        return ctypes.byref(value) if isinstance(value, ctypes.Structure) else value

    def _check(self, status, error):
        assert self.error_status(error) == status
        message = self.error_message(error).decode()
        self.error_release(error)
        if status != self.OK:
            name = next(n for n, v in CONSTANTS.items() if n.startswith("ERROR_") and v == status)
            raise CError(f"{name.removeprefix('ERROR_')}: {message}")

    def _take_strings(self, strings):
        count = self.strings_count(strings)
        assert self.strings_at(strings, count) is None
        items = [self.strings_at(strings, index).decode() for index in range(count)]
        self.strings_release(strings)
        return items

    def new(self, struct_name, **fields):
        struct = STRUCTS[f"kp_{struct_name}"]
        return struct(struct_size=ctypes.sizeof(struct), **fields)

    def config(self, grid=1, block=1, **fields):
        return self.new("launch_config", grid=(grid, 1, 1), block=(block, 1, 1), **fields)

    def argument(self, kind, **fields):
        """A field that points to something may be given as that, which the argument then keeps."""
        kept = {}
        for name, value in fields.items():
            if name == "items":
                kept[name] = self.arguments(*value)
            elif name in ("shape", "strides"):
                kept[name] = (ctypes.c_int64 * len(value))(*value)
            elif name == "address" and isinstance(value, bytes):
                kept[name] = ctypes.create_string_buffer(value, len(value))

        addresses = {name: ctypes.addressof(value) for name, value in kept.items()}
        made = self.new("argument", kind=CONSTANTS[f"ARGUMENT_{kind}"], **(fields | addresses))
        made.kept = kept
        return made

    def describe(self, value):
        """An argument for a Python value. A dict is members, and a list is a list."""
        if isinstance(value, dict):
            items = self.arguments(*value.values())
            for item, name in zip(items, value, strict=True):
                item.name = name.encode()
            return self.argument("MEMBERS", items=items, count=len(items))
        if isinstance(value, list):
            return self.argument("LIST", items=value, count=len(value))
        if isinstance(value, bytes):
            return self.argument("BYTES", address=value, size=len(value))
        if isinstance(value, float):
            return self.argument("REAL", real=value)
        if isinstance(value, int):
            return self.argument("INTEGER", integer=value)
        if isinstance(value, Array):
            return value.argument()
        return self.argument("NULL") if value is None else value

    def arguments(self, *values):
        described = [self.describe(value) for value in values]
        array = (STRUCTS["kp_argument"] * len(described))(*described)
        array.kept = described
        return array

    def launch(self, kernel, config, *values):
        launcher = {
            "kp_warp_config": self.kernel_launch_warp,
            "kp_tuned_config": self.kernel_launch_tuned,
        }.get(type(config).__name__, self.kernel_launch)
        launcher(kernel, config, self.arguments(*values), len(values))


class Array:
    """A copy of some values on a device."""

    def __init__(self, c, device, values, dtype="float32"):
        self.c = c
        self.like = np.array(values, dtype)
        self.memory = c.memory_allocate(device, c.MEMORY_DEVICE, self.like.nbytes)
        c.memory_write(self.memory, 0, self.like, self.like.nbytes, None)

    def argument(self, kind="MEMORY", **fields):
        scalar_type = CONSTANTS[f"SCALAR_{self.like.dtype.name.upper()}"]
        return self.c.argument(kind, memory=self.memory, **{"scalar_type": scalar_type} | fields)

    def view(self, *shape, **fields):
        return self.argument("VIEW", shape=shape, count=len(shape), **fields)

    def get(self):
        values = np.empty_like(self.like)
        self.c.memory_read(self.memory, 0, values, values.nbytes, None)
        return values.tolist()
