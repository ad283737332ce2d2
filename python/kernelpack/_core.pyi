"""kernelpack's C++ library. Use these names through the package itself."""

from collections.abc import Callable, Mapping, Sequence
import os
import pathlib
from typing import Any, overload

from typing_extensions import Self


def version() -> str:
    """This release, as 'major.minor.patch'."""

class Device:
    """Where kernels run: the CPU, or one GPU."""

    def __init__(self, id: Device | str) -> None:
        """Reads 'cpu', 'cuda' or 'cuda:N'."""

    @staticmethod
    def cpu() -> Device: ...

    @staticmethod
    def cuda(index: int = 0) -> Device: ...

    @staticmethod
    def all() -> list[Device]:
        """The GPUs in order, then the CPU."""

    @staticmethod
    def best(pack: Pack | None = None) -> Device:
        """The first GPU, of those that `pack` has code for, or else the CPU."""

    @property
    def is_gpu(self) -> bool: ...

    @property
    def index(self) -> int:
        """The GPU's number; 0 for the CPU."""

    @property
    def id(self) -> str:
        """'cpu' or 'cuda:0'."""

    @property
    def name(self) -> str:
        """'NVIDIA H100 80GB HBM3'."""

    @property
    def target(self) -> str:
        """What to build for this device: 'sm_90', or 'cpu'."""

    def synchronize(self) -> None:
        """Waits for all work on the device, and raises if some of it failed."""

    def __eq__(self, other: object | None) -> bool: ...

    def __hash__(self) -> int: ...

    def __str__(self) -> str: ...

    def __repr__(self) -> str: ...

class Event:
    """A point in a stream, from `Stream.record`."""

    @property
    def device(self) -> Device: ...

    @property
    def handle(self) -> int:
        """The cudaEvent_t, on a GPU."""

    @property
    def done(self) -> bool:
        """Whether the stream has got this far."""

    def synchronize(self) -> None: ...

    def milliseconds_since(self, start: Event) -> float:
        """Waits for this event, and gives the time from an earlier one."""

class Stream:
    """
    A queue of work that runs in order. Leaving a `with` block waits for it.

    On the CPU, work is complete when the call that queued it returns.
    """

    def __init__(self, device: Device | str) -> None: ...

    @staticmethod
    def default_on(device: Device | str) -> Stream:
        """CUDA's legacy default stream."""

    @staticmethod
    def borrow(device: Device | str, stream: Stream | object) -> Stream:
        """
        Uses another library's stream, and keeps it alive; or a cudaStream_t given as a number.
        """

    @property
    def device(self) -> Device: ...

    @property
    def handle(self) -> int:
        """The cudaStream_t; 0 for the default stream and on the CPU."""

    def synchronize(self) -> None:
        """Waits for the work queued so far, and raises if some of it failed."""

    def record(self) -> Event:
        """Marks the work queued so far."""

    def wait(self, event: Event) -> None:
        """Makes later work on this stream wait for `event`."""

    def __cuda_stream__(self) -> tuple: ...

    def __enter__(self) -> Self: ...

    def __exit__(self, *exception: object) -> None: ...

class Memory:
    """
    Untyped bytes on a device, which pass for any pointer. Each operation waits for earlier work.
    """

    def __init__(self, device: Device | str, size: int) -> None:
        """Allocates `size` bytes, which are not initialised."""

    @staticmethod
    def borrow(device: Device | str, address: int, size: int) -> Memory:
        """Refers to memory that the caller keeps alive."""

    @staticmethod
    def pinned(device: Device | str, size: int) -> Memory:
        """Allocates memory of the host's that kernels on `device` can take too."""

    @staticmethod
    def managed(device: Device | str, size: int) -> Memory:
        """
        Allocates memory that moves to whichever of the host and `device` touches it.
        """

    @property
    def device(self) -> Device: ...

    @property
    def kind(self) -> str:
        """'device', 'pinned' or 'managed'."""

    def host_view(self) -> memoryview:
        """
        Waits for the device, and gives the bytes in place, as `numpy.frombuffer` takes them.
        On a GPU they must be pinned or managed. The view keeps them alive.
        """

    @property
    def address(self) -> int: ...

    @property
    def size(self) -> int: ...

    def slice(self, offset: int, size: int) -> Memory:
        """A part, which keeps the whole alive."""

    def write(self, data: object) -> None:
        """Copies in a NumPy array or other buffer of exactly this size."""

    def read(self, out: object | None = None) -> object:
        """Copies out, into `out` or else a new bytearray, and gives that."""

    def copy_from(self, source: Memory) -> None:
        """Copies from memory of the same size, on any device."""

    def fill(self, byte: int) -> None: ...

class Variable:
    """A module's `__device__` or `__constant__` variable, on one device."""

    @property
    def info(self) -> VariableInfo: ...

    @property
    def memory(self) -> Memory: ...

    def write(self, data: object) -> None:
        """
        Copies in a buffer of exactly this size, or converts a number, sequence or struct.
        """

    def read(self, out: object | None = None) -> object:
        """Copies out, into `out` or else a new bytearray, and gives that."""

class Surface:
    """A texture's texels, for a kernel's cudaSurfaceObject_t parameter."""

    @property
    def device(self) -> Device: ...

    @property
    def handle(self) -> int:
        """The cudaSurfaceObject_t."""

class Texture:
    """
    An image on a device, for a kernel's cudaTextureObject_t parameter. Each operation waits for earlier work.
    """

    def __init__(self, data: object, device: Device | str | None = None, *, channels: int = 1, filter: str = 'point', address: str | Sequence[str] = 'clamp', read: str = 'element', normalized_coordinates: bool = False, border: Sequence[float] = ()) -> None:
        """
        Copies an array of 1 to 3 dimensions, by default to its own device.

        The last axis is x, or else the 2 or 4 `channels`. `filter` is 'point' or 'linear'.
        `address` is 'clamp', 'border', 'wrap' or 'mirror', or one of those for each of x, y and z.
        `read` is 'element', 'normalized' or 'srgb'.
        """

    @property
    def device(self) -> Device: ...

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> str:
        """NumPy's name for the type of a channel."""

    @property
    def handle(self) -> int:
        """The cudaTextureObject_t, which does not keep the texture alive."""

    def surface(self) -> Surface:
        """What a kernel writes there, later kernels can sample."""

    def write(self, data: object) -> None:
        """Copies in an array of this shape and type."""

    def read(self, out: object | None = None) -> object:
        """Copies out, into `out` or else a new bytearray, and gives that."""

class TensorMap:
    """
    Describes an array to the bulk copies of sm_90 and later, for a kernel's
    `const __grid_constant__ CUtensorMap` parameter. It keeps the array alive, and a launch
    is ordered with that array's work as if it took the array itself.
    """

    def __init__(self, array: object, box: Sequence[int], *, swizzle: int = 0, l2_promotion: int = 0, element_strides: Sequence[int] = (), nan_fill: bool = False, tf32: bool = False, read_only: bool = False) -> None:
        """
        One copy moves one `box`, which is in the order of the array's shape. A kernel gives
        its coordinates the other way round.

        `swizzle` is 0, 32, 64 or 128 bytes, and `l2_promotion` 0, 64, 128 or 256. A copy takes
        every `element_strides`-th element. `nan_fill` loads NaN outside the array, and not 0.
        `tf32` rounds float32 as it loads. Unless `read_only`, each launch counts as a write.
        """

    @property
    def array(self) -> object: ...

    @property
    def device(self) -> Device: ...

    @property
    def box(self) -> tuple[int, ...]: ...

    @property
    def box_bytes(self) -> int:
        """What one copy moves, and so what its barrier must expect."""

    @property
    def read_only(self) -> bool: ...

    def __bytes__(self) -> bytes:
        """
        The CUtensorMap, for a kernel that reads it from memory. That keeps nothing alive.
        """

class Source:
    """One input of a compiler or linker."""

    def __init__(self, code: object, name: str | None = None, *, type: str | None = None, folder: str | os.PathLike | None = None, headers: Mapping[str, str] | None = None) -> None:
        """
        `code` is text or bytes. `type` is 'cuda', 'ptx', 'nvvm', 'cubin', 'ltoir', 'fatbin',
        'object' or 'library'; by default the extension of `name` tells. `#include` looks in
        `headers`, then in `folder`.
        """

    @staticmethod
    def from_file(file: str | os.PathLike) -> Source: ...

    @property
    def code(self) -> bytes: ...

    @property
    def name(self) -> str: ...

    @property
    def type(self) -> str: ...

class Parameter:
    """A parameter of a kernel, a member of a struct, or a variable's type."""

    @property
    def name(self) -> str:
        """Empty if not known."""

    @property
    def type(self) -> str:
        """As C++ spells it. Empty if not known."""

    @property
    def kind(self) -> str:
        """
        'scalar', 'pointer', 'aggregate', 'array', 'integer' (of either sign) or 'unknown'.
        """

    @property
    def dtype(self) -> str | None:
        """NumPy's name for the numbers that it is, holds or points to."""

    @property
    def size(self) -> int: ...

    @property
    def alignment(self) -> int:
        """0 if not known."""

    @property
    def element_size(self) -> int:
        """Of what it points to; 0 if not known."""

    @property
    def writable(self) -> bool:
        """It points to something that is not const."""

    @property
    def offset(self) -> int:
        """Of a member, from the start of its struct."""

    @property
    def shape(self) -> list[int]:
        """An array's extents."""

    @property
    def members(self) -> list[Parameter]:
        """A struct's members, if they are known, or an array's one element."""

class Resources:
    """What a kernel occupies, as far as its code tells."""

    @property
    def registers(self) -> int | None: ...

    @property
    def shared_bytes(self) -> int | None: ...

    @property
    def stack_bytes(self) -> int | None: ...

    @property
    def spill_bytes(self) -> int | None: ...

class KernelInfo:
    """A kernel as it was built."""

    @property
    def name(self) -> str: ...

    @property
    def lowered_name(self) -> str:
        """Its symbol."""

    @property
    def parameters(self) -> list[Parameter]: ...

    @property
    def resources(self) -> Resources: ...

    @property
    def form(self) -> str:
        """On the CPU, 'simd' or 'simple'."""

    @property
    def form_reason(self) -> str:
        """Why the form is not 'simd'."""

    @property
    def attributes(self) -> dict[str, str]: ...

    @property
    def declaration(self) -> str: ...

    def __repr__(self) -> str: ...

class VariableInfo:
    """A `__device__` or `__constant__` variable."""

    @property
    def name(self) -> str: ...

    @property
    def lowered_name(self) -> str: ...

    @property
    def size(self) -> int: ...

    @property
    def constant(self) -> bool: ...

    @property
    def type(self) -> Parameter | None:
        """None if not known."""

def declare_kernels(kernels: Sequence[KernelInfo]) -> str:
    """A CUDA C++ header with which device code launches `kernels`."""

class Image:
    """
    Built code for one target, and what is known about it. Reading it compiles nothing.
    """

    @staticmethod
    def from_bytes(code: object, name: str = 'the image') -> Image:
        """Describes PTX, a cubin or a fatbin from anywhere."""

    @staticmethod
    def from_file(file: str | os.PathLike) -> Image: ...

    def save(self, file: str | os.PathLike) -> None:
        """Writes the code, atomically, as a file that other tools read too."""

    @property
    def target(self) -> str: ...

    @property
    def type(self) -> str: ...

    @property
    def code(self) -> bytes: ...

    @property
    def ptx(self) -> str:
        """The PTX that was really built. Empty if there is none."""

    @property
    def kernels(self) -> list[KernelInfo]: ...

    @property
    def variables(self) -> list[VariableInfo]: ...

    @property
    def lowered_names(self) -> dict[str, str]:
        """The symbol of each name expression."""

    @property
    def options(self) -> list[str]:
        """The flags that the compiler really had."""

    @property
    def compiler(self) -> str: ...

    @property
    def attributes(self) -> dict[str, str]: ...

    def kernel(self, name: str) -> KernelInfo:
        """
        Finds a kernel by plain name, qualified name, name expression or symbol.
        """

    def variable(self, name: str) -> VariableInfo: ...

    def __repr__(self) -> str: ...

@overload
def describe_kernel(image: Image, symbol: str, name: str, parameter_names: Sequence[str], attributes: Mapping[str, str]) -> None: ...

@overload
def describe_kernel(kernel: Kernel) -> KernelDescription: ...

@overload
def describe_kernel(kernel: TunedKernel) -> KernelDescription: ...

def describe_origin(image: Image, target: str, compiler: str, options: Sequence[str]) -> None: ...

def opaque_image(code: object, type: str, symbols: Sequence[str] = (), reason: str = '') -> Image:
    """An image of code that `Image.from_bytes` cannot read."""

class Occupancy:
    """How much of a GPU a kernel can keep busy at once."""

    @property
    def blocks_per_multiprocessor(self) -> int: ...

    @property
    def active_blocks(self) -> int:
        """On the whole GPU, which is the largest grid of a cooperative launch."""

    @property
    def active_clusters(self) -> int | None:
        """On the whole GPU, if the launch has clusters."""

    @property
    def fraction(self) -> float:
        """Of the warps that the GPU can hold, from 0 to 1."""

    def __repr__(self) -> str: ...

class BlockSuggestion:
    @property
    def block(self) -> int:
        """Threads."""

    @property
    def grid(self) -> int:
        """The fewest such blocks that fill the device."""

    def __repr__(self) -> str: ...

class Kernel:
    """
    A kernel from CUDA C++, Warp or Numba. Every launch is checked against its signature.

    `kernel[grid, block](*arguments)` launches it; a stream and a size of dynamic shared
    memory may follow the block. A Warp kernel is launched as `kernel[dim](*arguments)`.
    It runs on the device that its arrays are on, and on their library's current stream.
    """

    @property
    def name(self) -> str: ...

    @property
    def module(self) -> Module: ...

    def __getitem__(self, launch: object, /) -> Callable[..., None]: ...

    def launch(self, *arguments, grid: int | Sequence[int] | None = None, block: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = None, stream: Stream | object | None = None, device: Device | str | None = None, shared_bytes: int = 0, cooperative: bool = False, tiled: bool | None = None, cluster: int | Sequence[int] | None = None, programmatic: bool = False, shared_carveout: int | None = None) -> None:
        """
        Launches with a `grid` and `block`, or for a Warp kernel a `dim`.

        `cooperative` runs all blocks at once, so that the grid may synchronise. `tiled` says
        whether `dim` counts blocks, as for `wp.launch_tiled`; by default the kernel tells.

        `cluster` groups the grid's blocks, from sm_90 on. `programmatic` lets the kernel start
        before the previous one has ended, which it awaits with cudaGridDependencySynchronize().
        `shared_carveout` is the percentage of shared memory to set aside; the rest is L1 cache.
        """

    def backward(self, arguments: Sequence, adjoints: Sequence, *, dim: int | Sequence[int], stream: Stream | object | None = None, device: Device | str | None = None, tiled: bool | None = None) -> None:
        """
        Runs a Warp kernel backward. Each argument has an adjoint, or None for no gradient.
        """

    def occupancy(self, block: int | Sequence[int], *, shared_bytes: int = 0, cluster: int | Sequence[int] | None = None, device: Device | str | None = None) -> Occupancy:
        """How much of a GPU such blocks can keep busy. The CPU has no occupancy."""

    def suggest_block(self, *, shared_bytes: int = 0, shared_bytes_per_thread: int = 0, most_threads: int = 1024, device: Device | str | None = None) -> BlockSuggestion:
        """
        The largest block that reaches the best occupancy, with dynamic shared memory of
        `shared_bytes + threads * shared_bytes_per_thread`.
        """

    def declarations(self, device: Device | str | None = None) -> list[str]:
        """
        Its signature as text; a generic Warp kernel has one for each overload.
        """

    def runtime_objects(self, device: Device | str | None = None) -> list[str]:
        """The kinds of Warp's objects whose ids it takes: 'mesh'."""

    def info(self, device: Device | str | None = None) -> KernelInfo:
        """A CUDA C++ kernel's signature and resources."""

    def handle(self, device: Device | str | None = None) -> int:
        """A CUDA C++ kernel's CUfunction; 0 on the CPU."""

    def __repr__(self) -> str: ...

    __iter__: None = None

class Variant:
    """One way to compile and launch a kernel, for `build_pack`'s `variants`."""

    def __init__(self, name: str, *, defines: dict[str, Any] | Sequence[str] | None = None, template_arguments: int | str | Sequence[int | str] | None = None, block: int | Sequence[int], tile: int | Sequence[int | None] | None = None, shared_bytes: int = 0, cluster: int | Sequence[int] | None = None, size_multiple: int | Sequence[int] = 1, max_size: int | Sequence[int | None] | None = None, kernel: str | None = None) -> None:
        """
        The grid is ceil(size / tile) on each axis. `tile` is by default the block, and None
        in it means that one block, or one cluster, takes that whole axis. The variant takes
        only sizes that are a multiple of `size_multiple` and at most `max_size`. `kernel`
        names its function, if that is not named as the kernel whose variant this is.
        """

    @property
    def name(self) -> str: ...

    @property
    def defines(self) -> list[str]:
        """Each is 'NAME' or 'NAME=VALUE'."""

    @property
    def template_arguments(self) -> list[str]: ...

    @property
    def block(self) -> tuple: ...

    @property
    def tile(self) -> tuple: ...

    @property
    def shared_bytes(self) -> int: ...

    @property
    def cluster(self) -> tuple | None: ...

    @property
    def size_multiple(self) -> tuple: ...

    @property
    def max_size(self) -> tuple: ...

    @property
    def kernel(self) -> str | None: ...

    def __repr__(self) -> str: ...

class VariantChoice:
    """What a tuned kernel does for one size."""

    @property
    def variant(self) -> Variant: ...

    @property
    def tuned(self) -> bool:
        """False if the variant is the default."""

    @property
    def tuned_size(self) -> tuple | None:
        """The nearest tuned size, whose winner the variant is."""

    @property
    def grid(self) -> tuple: ...

    def __repr__(self) -> str: ...

class TunedKernel:
    """
    A kernel with variants, from `Pack.tuned_kernel`.

    `tuned[size](*arguments)` launches the best one for the device and the size of the
    problem, which has 1 to 3 extents. In all else it is launched as a Kernel is.
    """

    @property
    def name(self) -> str: ...

    @property
    def variants(self) -> list[Variant]:
        """As they were given to the build, with the default first."""

    def __getitem__(self, size: int | Sequence[int], /) -> Callable[..., None]: ...

    def launch(self, *arguments, size: int | Sequence[int], stream: Stream | object | None = None, device: Device | str | None = None) -> None:
        """Launches the variant of `choice`. An empty grid launches nothing."""

    def choice(self, size: int | Sequence[int], device: Device | str | None = None) -> VariantChoice:
        """
        The winner at the nearest size that was tuned on a device of this name. Failing that,
        the default: the first variant that the device can run and that takes this size.
        """

    def __repr__(self) -> str: ...

    __iter__: None = None

    def measure(self, size: int | Sequence[int], *arguments, stream: Stream | object | None = None, device: Device | str | None = None, rtol: float | dict[str, float] | None = None, atol: float | dict[str, float] | None = None, scratch: Sequence[str] = (), also_written: Sequence[object] = (), rounds: int = 9) -> Tuning:
        """
        Checks that the variants agree on these arguments, and times them, as `tune` does, but
        stores nothing.
        """

class Tuning:
    """The times of a kernel's variants, on one device and for one size."""

    @property
    def device_name(self) -> str: ...

    @property
    def size(self) -> tuple: ...

    @property
    def winner(self) -> str:
        """The name of the fastest variant."""

    @property
    def microseconds(self) -> dict[str, float]:
        """The time of one launch, by the variant's name."""

    @property
    def skipped(self) -> dict[str, str]:
        """Why each of the other variants could not be launched."""

    def store(self, pack: str | os.PathLike) -> None:
        """Stores the winner in a pack with the code that was timed, atomically."""

    def __repr__(self) -> str: ...

def tune(pack: str | os.PathLike, kernel: str, size: int | Sequence[int], *arguments, stream: Stream | object | None = None, device: Device | str | None = None, rtol: float | dict[str, float] | None = None, atol: float | dict[str, float] | None = None, scratch: Sequence[str] = (), also_written: Sequence[object] = (), rounds: int = 9) -> Tuning:
    """
    Times a kernel's variants on these arguments, and stores the winner in the pack.

    It raises unless all give the default's results. `rtol` and `atol` are numbers, or
    dictionaries by the name of a type. `scratch` names parameters whose arrays may differ.
    `also_written` has the arrays that the kernel writes by way of a pointer in memory or a
    bare address. All arrays are as they were afterwards. Open the pack again to use the
    winner.
    """

class Module:
    """
    A name, with code for each target. Its kernels are its attributes: `module.saxpy`.

    Code is found, or compiled, when a device first needs it.
    """

    def __init__(self, name: str, source: object | None = None, *, version: str | None = None, load_only: bool = False, stable_names: bool = False, packs: Sequence = (), **options) -> None:
        """
        `source` is CUDA C++ text, a path, a Source, or a function that gives one and is called
        only if nothing is cached for `version`. With no source, or `load_only`, the module is
        loaded by name from `packs` or `cache_dir`. With `stable_names`, `cache_dir` gets files
        that can be loaded so. The keywords are compiler options and `build`'s settings.
        """

    @staticmethod
    def from_file(file: str | os.PathLike) -> Module:
        """A module of one .ptx, .cubin, .fatbin or .so file."""

    @staticmethod
    def from_images(name: str, images: Sequence[Image]) -> Module: ...

    @property
    def name(self) -> str: ...

    def kernel(self, name: str, device: Device | str | None = None) -> Kernel:
        """
        A kernel by name. With a device it is loaded now; otherwise it runs where its arrays are.
        """

    def __getattr__(self, name: str) -> Kernel: ...

    def variable(self, name: str, device: Device | str) -> Variable: ...

    def image(self, target: Device | str) -> Image:
        """The image that a device runs, or the best one for a target: 'sm_90'."""

    def __repr__(self) -> str: ...

class PublicKey:
    """What a pack's signature is checked with."""

    def __init__(self, text: str) -> None:
        """Reads the text of a .pub file."""

    @staticmethod
    def from_file(file: str | os.PathLike) -> PublicKey: ...

    def __str__(self) -> str: ...

def generate_keys(name: str | os.PathLike) -> PublicKey:
    """Writes a new NAME.key and NAME.pub, and raises if either exists."""

def sign_pack(pack: str | os.PathLike, secret_key: str | os.PathLike) -> None:
    """Checks a pack, and replaces it with a signed one."""

class Pack:
    """
    A read-only .kpk file. Only the parts that are used are read, and each is checked first.
    """

    def __init__(self, file: str | os.PathLike, *, key: PublicKey | None = None) -> None:
        """With a `key`, the pack must be signed with it."""

    @staticmethod
    def from_bytes(data: object, name: str = 'the pack', *, key: PublicKey | None = None) -> Pack:
        """Keeps one copy of `data` until the process ends."""

    @property
    def name(self) -> str: ...

    @property
    def module_names(self) -> list[str]:
        """In sorted order."""

    def __contains__(self, module: str) -> bool: ...

    def module(self, name: str) -> Module: ...

    def targets(self, module: str) -> list[str]:
        """What a module was built for."""

    def image(self, module: str, target: str) -> Image:
        """A module's image for exactly `target`."""

    def kernel(self, name: str, device: Device | str | None = None) -> Kernel:
        """
        A kernel by name. With a device it is loaded now; otherwise it runs where its arrays are.
        """

    def tuned_kernel(self, name: str) -> TunedKernel:
        """A kernel that was built with variants. It runs where its arrays are."""

    def verify(self) -> None:
        """Checks every byte of the pack, and raises at the first fault."""

    def __repr__(self) -> str: ...

class PackWriter:
    """
    Writes a pack, which appears, whole, on `commit` or when a `with` block ends well.
    """

    def __init__(self, file: str | os.PathLike) -> None: ...

    def add(self, module: str, image: Image, *, listing: bool = True) -> None:
        """Adds an image to a module. `listing` keeps a cubin's PTX with it."""

    def commit(self) -> None: ...

    def __enter__(self) -> Self: ...

    def __exit__(self, *exception: object) -> None: ...

class Recorder:
    """
    Collects every module that this process uses or has used, to ship them as one pack.

    A `with` block that ends well saves them to `file`.
    """

    def __init__(self, file: str | os.PathLike | None = None) -> None: ...

    @property
    def module_names(self) -> list[str]:
        """In sorted order."""

    def save(self, file: str | os.PathLike | None = None) -> None:
        """Writes what has been collected."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *exception: object) -> None: ...

class Program:
    """
    Compiles CUDA C++, PTX or NVVM IR in this process, with no cache and no GPU.
    """

    def __init__(self, source: Source | Image | str | os.PathLike[str], target: str | Sequence[str], **options) -> None:
        """With several GPU targets, the output is a fatbin."""

    @property
    def log(self) -> str:
        """The messages of the last attempt, whether it worked or not."""

    @property
    def backend(self) -> str:
        """What does the work: 'NVRTC', 'NVVM', 'nvJitLink', 'driver' or 'Clang'."""

    @property
    def handle(self) -> int:
        """The back end's own object from the last attempt; 0 for Clang."""

    def close(self) -> None:
        """Frees everything now. Closing again does nothing; other calls raise."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *exception: object) -> None: ...

    def compile(self, output: str | None = None) -> Image:
        """
        Gives code that the target can load, or unlinked 'ptx', 'cubin' or 'ltoir'.
        """

class Linker:
    """Links device code in this process."""

    def __init__(self, target: str, **options) -> None: ...

    @property
    def log(self) -> str:
        """The messages of the last attempt, whether it worked or not."""

    @property
    def backend(self) -> str:
        """What does the work: 'NVRTC', 'NVVM', 'nvJitLink', 'driver' or 'Clang'."""

    @property
    def handle(self) -> int:
        """The back end's own object from the last attempt; 0 for Clang."""

    def close(self) -> None:
        """Frees everything now. Closing again does nothing; other calls raise."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *exception: object) -> None: ...

    def add(self, input: Source | Image | str | os.PathLike[str], name: str = 'image') -> Linker:
        """
        Adds code of any type, and gives the linker. Messages call an Image `name`.
        """

    def link(self) -> Image:
        """
        Gives a cubin for 'sm_*', and for 'compute_*' PTX, which takes `lto=True`.
        """

class OptionInfo:
    """One keyword that compilers and linkers take."""

    @property
    def name(self) -> str: ...

    @property
    def type(self) -> str: ...

    @property
    def flags(self) -> list[str]:
        """Its spellings on the command line."""

    @property
    def backends(self) -> list[str]:
        """Those on which it takes effect."""

    @property
    def help(self) -> str: ...

def describe_options() -> list[OptionInfo]:
    """Every option."""

def option_values(**options) -> dict[str, list[str]]:
    """
    The options that keywords and `flags` set, each with its values as text.
    """

class Component:
    """One thing that kernelpack looks for on a machine."""

    @property
    def name(self) -> str: ...

    @property
    def found(self) -> bool: ...

    @property
    def detail(self) -> str:
        """Its version and place, or how to get it."""

    def __repr__(self) -> str: ...

def survey_toolchain() -> list[Component]:
    """Looks for the driver, the devices, every compiler and the cache."""

class Request:
    """Everything that decides a compiler's output."""

    def __init__(self, inputs: object, target: str, output: str | None = None, **options) -> None:
        """One input is compiled; a list of them is linked as well."""

class BuiltImage:
    """The answer to a request."""

    @property
    def image(self) -> Image: ...

    @property
    def cached(self) -> bool: ...

    @property
    def log(self) -> str: ...

    @property
    def headers(self) -> list[pathlib.Path]:
        """The files that were included."""

def build(requests: Sequence[Request], **settings) -> list[BuiltImage]:
    """
    Answers requests from the cache, or else with compilers in parallel worker processes.

    The settings are `cache`, `cache_dir`, `cache_size` (bytes), `jobs`, `timeout` (seconds)
    and `progress`, which is called with the count done, the total and a description.
    """

def make_fatbin(images: Sequence[Image]) -> Image:
    """One fatbin of cubins and PTX for different targets."""

def parse_targets(targets: str | Sequence[str]) -> list[str]:
    """Checks targets' names, drops repeats and resolves 'native'."""

class ModuleDefinition:
    """What a module of a pack is made from."""

    def __init__(self, name: str, inputs: object, **options) -> None:
        """A list of inputs is linked together."""

    @property
    def name(self) -> str: ...

def modules_from_files(files: Sequence[str | os.PathLike], **options) -> list[ModuleDefinition]:
    """One module for each file, as `kernelpack build` has it."""

def build_definitions(modules: Sequence[ModuleDefinition], builders: Sequence[Callable], file: str | os.PathLike, targets: str | Sequence[str], listings: bool, variants: object | None = None, **settings) -> tuple: ...

class CacheStats:
    @property
    def folder(self) -> pathlib.Path: ...

    @property
    def entries(self) -> int: ...

    @property
    def bytes(self) -> int: ...

    @property
    def max_bytes(self) -> int: ...

def cache_stats(cache_dir: str | os.PathLike | None = None) -> CacheStats: ...

def prune_cache(cache_dir: str | os.PathLike | None = None, cache_size: int | None = None) -> CacheStats:
    """
    Removes the least recently used entries until the cache fits. Gives what is left.
    """

def clear_cache(cache_dir: str | os.PathLike | None = None) -> None:
    """Removes every entry, and no other file of the folder."""

class RecordReport:
    """What `record_command` did."""

    @property
    def exit_code(self) -> int:
        """As a shell reports it: 128 plus the signal, if any."""

    @property
    def written(self) -> bool:
        """False if the run went wrong and nothing was recorded."""

    @property
    def compiles(self) -> dict[str, int]:
        """The distinct compiles, by compiler."""

    @property
    def cache_files(self) -> dict[str, int]:
        """The files kept from frameworks' caches."""

    @property
    def warp_kernels(self) -> int:
        """Those that were built into modules."""

    @property
    def rebuilt(self) -> int:
        """Recordings made for other targets."""

    @property
    def problems(self) -> list[str]:
        """What could not be recorded or rebuilt."""

class RunReport:
    """What `run_command` saw."""

    @property
    def exit_code(self) -> int:
        """As a shell reports it: 128 plus the signal, if any."""

    @property
    def misses(self) -> list[str]:
        """A message for each request that the pack lacked."""

class RetargetReport:
    """What `retarget_pack` did."""

    @property
    def rebuilt(self) -> int: ...

    @property
    def problems(self) -> list[str]:
        """Recordings that did not build, and why."""

def replay(pack: str | os.PathLike | None, *, fallback: bool = False, key: PublicKey | None = None, strict: bool = False) -> None:
    """
    Answers this process's and its children's compiles from a pack, as `kernelpack run` does.

    Call it before importing PyTorch, CuPy, Numba or the like. With `fallback`, a miss goes
    to the shared store or a real compiler, and `pack` may be None. With `key`, the pack
    must be signed with it. With `strict`, frameworks' own compilers do not answer a miss.
    Under `kernelpack record` or `run` it does nothing but require that key.
    """

def replay_misses() -> list[str]:
    """The requests that `replay`'s pack has lacked so far."""

def record_command(pack: str | os.PathLike, command: Sequence[str | os.PathLike], *, append: bool = False, keep_source: bool = False, targets: str | Sequence[str] | None = None) -> RecordReport:
    """
    Runs a program, and writes all that it compiles to a pack, as `kernelpack record` does.
    """

def run_command(pack: str | os.PathLike | None, command: Sequence[str | os.PathLike], *, fallback: bool = False, key: PublicKey | None = None, strict: bool = False) -> RunReport:
    """
    Runs a program with a pack in the place of the compilers, as `kernelpack run` does.
    """

def retarget_pack(input: str | os.PathLike, output: str | os.PathLike, targets: str | Sequence[str]) -> RetargetReport:
    """
    Copies a pack that was recorded with `keep_source`, and builds it for more targets.
    """

def seed_store(pack: str | os.PathLike) -> int:
    """
    Copies a pack's recorded compiles to the shared store, and counts them.
    """

def merge_packs(inputs: Sequence[str | os.PathLike], output: str | os.PathLike) -> None:
    """Writes the modules and recordings of several packs to one."""

def strip_pack(input: str | os.PathLike, output: str | os.PathLike) -> None:
    """Copies a pack without its recordings' source and its PTX listings."""

class WarpEntryPoint:
    """A C function that runs a Warp kernel."""

    def __init__(self, module: Module, symbol: str, is_backward: bool) -> None: ...

    @property
    def address(self) -> int: ...

def raise_warp_failure(*ignored) -> None:
    """
    Raises what an entry point on this thread could not. It serves as ctypes' errcheck.
    """

def warp_indexes(pack: Pack) -> dict[str, str]:
    """The index of each module that has one."""

def set_warp_index(image: Image, index: str, is_recorded: bool) -> None: ...

def warp_description(module: Module, target: str, stem: str) -> str:
    """A kernel's JSON, checked, with no copy of its image."""

def add_session_note(message: str) -> None:
    """Tells the launcher of a miss, or of something that was not recorded."""

class KernelDescription:
    @property
    def kind(self) -> str: ...

    @property
    def overloads(self) -> list[list[Parameter]]: ...

    @property
    def has_backward(self) -> bool: ...

    @property
    def digest(self) -> str: ...

def xla_handler(on_gpu: bool) -> object: ...

@overload
def register_xla_kernel(name: str, kernel: Kernel, is_adjoint: bool) -> None: ...

@overload
def register_xla_kernel(name: str, kernel: TunedKernel, is_adjoint: bool) -> None: ...

class ArrayHandle:
    def __init__(self, arg0: Stream, arg1: Sequence[int], arg2: str, /) -> None: ...

    @staticmethod
    def set_up(arg0: object, arg1: str | os.PathLike, /) -> None: ...

    @staticmethod
    def borrow(arg: object, /) -> ArrayHandle | None: ...

    @property
    def stream(self) -> Stream: ...

    @property
    def type(self) -> str: ...

    @property
    def shape(self) -> list[int]: ...

    @property
    def strides(self) -> list[int]: ...

    @property
    def size(self) -> int: ...

    @property
    def address(self) -> int: ...

    @property
    def is_contiguous(self) -> bool: ...

    @property
    def is_read_only(self) -> bool: ...

    def slice(self, axis: int, start: int | None, stop: int | None, step: int) -> ArrayHandle: ...

    def at(self, arg0: int, arg1: int, /) -> ArrayHandle: ...

    def transpose(self, arg: Sequence[int], /) -> ArrayHandle: ...

    def broadcast_to(self, arg: Sequence[int], /) -> ArrayHandle: ...

    def moveaxis(self, arg0: Sequence[int], arg1: Sequence[int], /) -> ArrayHandle: ...

    def unstack(self, arg: int, /) -> list[ArrayHandle]: ...

    @staticmethod
    def broadcast_arrays(arg: Sequence[ArrayHandle], /) -> list[ArrayHandle]: ...

    def real(self) -> ArrayHandle: ...

    def imag(self) -> ArrayHandle: ...

    def reshape(self, arg: Sequence[int], /) -> ArrayHandle: ...

    def make_ready_for(self, arg: Stream, /) -> None: ...

    def dlpack_exporter(self, arg: int, /) -> object: ...

    def astype(self, arg: str, /) -> ArrayHandle: ...

    def to(self, arg: Stream, /) -> ArrayHandle: ...

    def assign(self, arg: ArrayHandle | complex | tuple[complex, str], /) -> None: ...

    def read(self, host: object) -> None: ...

    def save(self, arg: str | os.PathLike, /) -> None: ...

    @staticmethod
    def load(arg0: Stream, arg1: str | os.PathLike, /) -> ArrayHandle: ...

    @staticmethod
    def arange(stream: Stream, range: Sequence[ArrayHandle | complex | tuple[complex, str]], type: str | None) -> ArrayHandle: ...

    @staticmethod
    def concatenate(arg0: Sequence[ArrayHandle], arg1: int, /) -> ArrayHandle: ...

    def take(self, indices: ArrayHandle, axis: int | None) -> ArrayHandle: ...

    def put(self, arg0: ArrayHandle, arg1: ArrayHandle | complex | tuple[complex, str], /) -> None: ...

    def where(self, arg0: ArrayHandle | complex | tuple[complex, str], arg1: ArrayHandle | complex | tuple[complex, str], /) -> ArrayHandle: ...

    @staticmethod
    def unary_names() -> list[str]: ...

    @staticmethod
    def binary_names() -> list[str]: ...

    @staticmethod
    def result_type(arg: Sequence[ArrayHandle | complex | tuple[complex, str]], /) -> str: ...

    def unary(self, operation: int, out: ArrayHandle | None) -> ArrayHandle: ...

    @staticmethod
    def binary(operation: int, a: ArrayHandle | complex | tuple[complex, str], b: ArrayHandle | complex | tuple[complex, str], out: ArrayHandle | None) -> ArrayHandle: ...

    def reduce(self, operation: int, axes: Sequence[int] | None, keepdims: bool, type: str | None) -> ArrayHandle: ...

    def scan(self, operation: int, axis: int | None, kind: int, type: str | None) -> ArrayHandle: ...

    def argmin(self, axis: int | None, keepdims: bool) -> ArrayHandle: ...

    def argmax(self, axis: int | None, keepdims: bool) -> ArrayHandle: ...

    def dot(self, arg: ArrayHandle, /) -> ArrayHandle: ...

    @staticmethod
    def sum_products(arg0: str, arg1: ArrayHandle, arg2: ArrayHandle, arg3: Sequence[int], /) -> ArrayHandle: ...

    @staticmethod
    def elementwise_source(arg: Sequence[str], /) -> Source: ...

    @staticmethod
    def reduction_source(arg: Sequence[str], /) -> Source: ...

    @staticmethod
    def scan_source(arg: Sequence[str], /) -> Source: ...

    @staticmethod
    def run_elementwise(arg0: Module, arg1: Sequence[ArrayHandle | complex | tuple[complex, str]], arg2: Sequence[ArrayHandle], /) -> list[ArrayHandle]: ...

    @staticmethod
    def run_reduction(module: Module, inputs: Sequence[ArrayHandle | complex | tuple[complex, str]], axes: Sequence[int] | None, keepdims: bool) -> ArrayHandle: ...

    @staticmethod
    def run_scan(module: Module, inputs: Sequence[ArrayHandle | complex | tuple[complex, str]], axis: int | None, kind: int) -> ArrayHandle: ...

class GeneratorHandle:
    @staticmethod
    def philox(arg0: Stream, arg1: int, arg2: int, /) -> GeneratorHandle: ...

    @staticmethod
    def xorwow(arg0: Stream, arg1: int, arg2: int, /) -> GeneratorHandle: ...

    @staticmethod
    def mrg32k3a(arg0: Stream, arg1: int, arg2: int, /) -> GeneratorHandle: ...

    @staticmethod
    def sobol(stream: Stream, dimensions: int, seed: int | None) -> GeneratorHandle: ...

    @property
    def offset(self) -> int: ...

    def skip(self, arg: int, /) -> None: ...

    def bits(self, arg: Sequence[int], /) -> ArrayHandle: ...

    def uniform(self, arg0: Sequence[int], arg1: str, arg2: float, arg3: float, /) -> ArrayHandle: ...

    def normal(self, arg0: Sequence[int], arg1: str, arg2: float, arg3: float, /) -> ArrayHandle: ...

    def log_normal(self, arg0: Sequence[int], arg1: str, arg2: float, arg3: float, /) -> ArrayHandle: ...

    def poisson(self, arg0: Sequence[int], arg1: float, /) -> ArrayHandle: ...
