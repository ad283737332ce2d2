"""What is promised of the header and the library as such: names, layouts and errors."""

import ctypes
import re
import subprocess
from pathlib import Path

import pytest
from c_binding import CONSTANTS, FUNCTIONS, HEADER, STRUCTS, Array, CError, resized

PROMISED = (Path(__file__).parent / "interface.txt").read_text().splitlines()


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def declared_interface():
    """A line for each function, field and constant."""
    for name, (result, parameters) in FUNCTIONS.items():
        yield f"{name}({', '.join(each.rpartition(' ')[0] for each in parameters)}) {result}"
    for name, struct in STRUCTS.items():
        for field, _ in struct._fields_:
            place = getattr(struct, field)
            yield f"{name}.{field} {place.offset} {place.size}"
    yield from (f"KP_{name} {value}" for name, value in CONSTANTS.items())


def test_the_header_declares_what_is_promised():
    """Lines may be added to interface.txt, with a new KP_INTERFACE_VERSION. No other may change."""
    assert sorted(declared_interface()) == sorted(PROMISED)


def test_the_library_exports_those_functions_and_nothing_else(build_folder):
    library = build_folder / "lib/libkernelpack.so"
    exported = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    assert sorted(exported) == sorted(line.partition("(")[0] for line in PROMISED if "(" in line)

    dynamic = output_of("readelf", "--dynamic", library)
    assert "[libkernelpack.so.1]" in dynamic
    needed = set(re.findall(r"NEEDED.*\[(?!ld-linux)(\w+)", dynamic))
    assert needed <= {"libc", "libm", "libgcc_s"}


@pytest.mark.parametrize("compiler", ["gcc -xc -std=c99", "clang-19 -xc -std=c99", "g++ -xc++"])
def test_the_header_is_clean_and_has_the_layouts_that_a_binding_sees(compiler):
    checks = "".join(
        f"typedef char size_of_{name}[sizeof({name}) == {ctypes.sizeof(struct)} ? 1 : -1];\n"
        for name, struct in STRUCTS.items()
    )
    flags = [
        "-pedantic-errors",
        "-Wall",
        "-Wextra",
        "-Wconversion",
        "-Wpadded",
        "-Werror",
        "-fsyntax-only",
    ]
    source = f'#include "{HEADER}"\n{checks}'
    assert output_of(*compiler.split(), *flags, "-", input=source) == ""


def test_versions(c, kernelpack):
    assert c.interface_version() == c.INTERFACE_VERSION
    assert c.version().decode() in kernelpack("--version").stdout.split()


FALLIBLE = sorted(name for name, (_, given) in FUNCTIONS.items() if "kp_error** error" in given)


def test_no_function_takes_null_for_everything(c):
    for name in set(FALLIBLE) - {"kp_set_warning_handler"}:
        function = getattr(c.raw, name)
        nothing = [kind() for kind in function.argtypes]
        assert function(*nothing) == c.ERROR_INVALID_ARGUMENT
        with pytest.raises(CError, match=r"INVALID_ARGUMENT: `\w+` must not be NULL"):
            getattr(c, name.removeprefix("kp_"))(*nothing[:-1])


def test_each_pointer_is_checked_by_itself(c, pack, cpu, pack_file):
    stream = c.stream_create(cpu)
    kernel = c.kernel_load(pack, "saxpy", cpu)
    handles = {
        "kp_pack": pack,
        "kp_device": cpu,
        "kp_stream": stream,
        "kp_event": c.event_record(stream),
        "kp_memory": c.memory_allocate(cpu, c.MEMORY_DEVICE, 4),
        "kp_kernel": kernel,
        "kp_parameter": c.kernel_get_parameter(kernel, 0, 0),
        "kp_variable": c.variable_load(pack, "kernels", "gains", cpu),
    }
    texts = {"module_name": b"kernels", "name": b"saxpy", "id": b"cpu", "path": bytes(pack_file)}
    scratch = ctypes.create_string_buffer(256)

    def usual(parameter):
        spelling, _, name = parameter.removeprefix("const ").rpartition(" ")
        if not spelling.endswith("*"):
            return 0
        scratch[0] = 16  # As a struct's size.
        return texts.get(name) or handles.get(spelling[:-1], scratch)

    optional = r"kp_memory_(write|read|copy|fill) stream|kp_device_best pack"
    unusual = r"kp_(replay|set_warning|public_key|kernel_launch)|signed|bytes|variant|occupancy"
    refused = 0
    for name in (name for name in FALLIBLE if not re.search(unusual, name)):
        parameters = FUNCTIONS[name][1][:-1]
        for index, parameter in enumerate(parameters):
            label = parameter.rpartition(" ")[2]
            if "*" not in parameter or "void*" in parameter:
                continue
            is_handle = usual(parameter) in handles.values()
            wrong = [] if re.fullmatch(optional, f"{name} {label}") else [None]
            wrong += [pack if usual(parameter) != pack else cpu] if is_handle else []
            for value in wrong:
                given = [*map(usual, parameters)]
                given[index] = value
                with pytest.raises(CError, match=f"INVALID_ARGUMENT: `{label}` (must not|is not)"):
                    getattr(c, name.removeprefix("kp_"))(*given)
                refused += 1
    assert refused > 100


def test_a_failure_clears_the_handle_and_needs_no_place_for_its_error(c):
    pack = ctypes.c_void_p(1)
    assert c.raw.kp_pack_open(b"absent.kpk", ctypes.byref(pack), None) == c.ERROR_NOT_FOUND
    assert pack.value is None


def test_a_release_passes_over_null_and_another_type(c, pack):
    for name in (name for name in FUNCTIONS if name.endswith("_release")):
        getattr(c.raw, name)(None)
        if name != "kp_pack_release":
            getattr(c.raw, name)(pack)
    assert c.pack_list_modules(pack) == ["kernels"]
    assert (c.strings_count(None), c.strings_at(pack, 0), c.error_message(None)) == (0, None, b"")


class TestOtherReleases:
    @pytest.fixture
    def saxpy(self, c, pack, cpu):
        """Launches with structs of the given sizes, and gives the result."""
        kernel = c.kernel_load(pack, "saxpy", cpu)

        def launch(config_size, argument_size, config_tail=b"", argument_tail=b""):
            x = Array(c, cpu, [1, 2])
            array = b"".join(
                resized(argument, argument_size, argument_tail).raw
                for argument in c.arguments(2, 3.0, x, x)
            )
            c.kernel_launch(kernel, resized(c.config(1, 2), config_size, config_tail), array, 4)
            return x.get()

        return launch

    def test_an_older_caller_launches(self, saxpy):
        assert saxpy(56, 56) == [4, 8]

    def test_a_newer_caller_launches_unless_it_asks_for_more(self, saxpy):
        assert saxpy(160, 120) == [4, 8]
        with pytest.raises(CError, match=r"UNSUPPORTED: `config` sets a field past its first 104"):
            saxpy(160, 120, config_tail=bytes(55) + b"\1")
        with pytest.raises(CError, match=r"UNSUPPORTED: arguments\[0\]: .* sets a field past"):
            saxpy(160, 120, argument_tail=b"\1")

    @pytest.mark.parametrize("size", [0, 8, 60, 1 << 20])
    def test_an_impossible_size_is_refused(self, c, pack, cpu, size):
        config = c.config()
        config.struct_size = size
        with pytest.raises(
            CError, match=f"INVALID_ARGUMENT: The struct_size of `config` is {size}"
        ):
            c.launch(c.kernel_load(pack, "amplify", cpu), config, None)

    def test_arguments_are_of_one_size_and_not_too_short(self, c, pack, cpu, saxpy):
        with pytest.raises(CError, match=r"`struct_size` is 48. It must be at least 56"):
            saxpy(56, 48)
        arguments = c.arguments(0, 1.0, None, None)
        arguments[2].struct_size = 56
        with pytest.raises(CError, match=r"arguments\[2\]: .* the same throughout"):
            c.kernel_launch(c.kernel_load(pack, "saxpy", cpu), c.config(), arguments, 4)

    @pytest.mark.parametrize(("size", "filled"), [(16, 16), (64, 40)])
    def test_only_the_callers_own_bytes_are_written(self, c, cpu, size, filled):
        whole = bytes(c.device_get_info(cpu))
        info = ctypes.create_string_buffer(size.to_bytes(4, "little") + b"\xff" * 76, 80)
        c.device_get_info(cpu, info)
        known = filled.to_bytes(4, "little") + whole[4:filled]
        assert info.raw == known.ljust(size, b"\0").ljust(80, b"\xff")

    def test_an_unknown_flag_is_refused(self, c, pack, cpu):
        kernel = c.kernel_load(pack, "amplify", cpu)
        with pytest.raises(CError, match=r"UNSUPPORTED: `config` has the flags 0x100"):
            c.launch(kernel, c.config(flags=0x101), None)
        with pytest.raises(CError, match=r"UNSUPPORTED: arguments\[0\]: `flags` has the flags 0x2"):
            c.launch(kernel, c.config(), c.argument("POINTER", flags=2))
