"""What reaches the driver when a Numba kernel is launched."""

import struct
from pathlib import Path

import numpy as np
import pytest

import kernelpack as kp

PRELUDE = """
import numpy as np
from numpy import datetime64, timedelta64

memory = kp.Memory("cuda:0", 8)

def of(typestr):
    array = Array(memory.address)
    array.__cuda_array_interface__["typestr"] = typestr
    return array

def launch(name, *arguments, show=driver.fake_last_arguments, **settings):
    def work():
        kp.Pack(PACK).kernel(name).launch(*arguments, grid=2, block=1, **settings)
        print(text_of(show))
    attempt(work)
"""


@pytest.fixture(scope="module", params=["sm_90", "compute_80"])
def launches(request, with_driver, cuda_version, tmp_path_factory):
    """Gives a line for each `launch(...)`: the bytes of its arguments, or its error."""
    pytest.importorskip("numba_cuda")
    if cuda_version < (13, 0):
        pytest.skip("needs CUDA 13, which numba-cuda's wheel is for")

    folder = tmp_path_factory.mktemp("numba")
    source = Path(__file__).parents[1] / "python/kernels/numba_features.py"
    kp.build_pack(source, folder / "numba.kpk", request.param)

    def run(*calls):
        lines = [f"launch({call})" for call in calls]
        return with_driver("\n".join(["PACK = 'numba.kpk'", PRELUDE, *lines]), folder).split("; ")

    return run


def first_argument(line):
    return bytes.fromhex(line.split()[0])


def test_only_a_kernel_that_synchronises_its_grid_is_launched_cooperatively(launches):
    together, apart = launches(
        "'reverse_across_blocks', of('<i4'), of('<i4'), show=driver.fake_last_launch",
        "'second_column', of('<i4'), of('<i4'), show=driver.fake_last_launch",
    )
    assert together.endswith("0 shared bytes together")
    assert apart.endswith("0 shared bytes")


def test_it_takes_a_cluster_and_pinned_memory_and_tells_its_occupancy(launches):
    pinned = "np.frombuffer(kp.Memory.pinned('cuda:0', 4).host_view(), 'i4')"
    blocks = "kp.Pack(PACK).kernel('second_column').occupancy(1024).blocks_per_multiprocessor"
    (line,) = launches(
        f"'second_column', of('<i4'), {pinned}, show=driver.fake_last_launch, cluster={blocks}"
    )
    assert line.endswith("cluster 2,1,1")


def test_16_bit_floats_arrive_as_their_bits(launches):
    lines = launches(
        "'halves', 1.5, of('<f2')",
        "'halves', np.float16(1.5), of('<f2')",
        "'brain_floats', 1.5, of('<V2'), of('<f4')",
    )
    half, brain = struct.pack("e", 1.5), struct.pack("f", 1.5)[2:]
    assert [first_argument(line) for line in lines] == [half, half, brain]


def test_a_time_is_converted_as_numpy_does(launches):
    texts = ["2024-02-28", "1969-12-31T23", "2001-01-01T00:00:00.125", "1960-01-01T00:00:01.002000"]
    texts += ["NaT"]
    lines = launches(
        *(f"'deadlines', datetime64('{text}'), of('<m8[s]'), of('<M8[ms]')" for text in texts)
    )
    assert [first_argument(line) for line in lines] == [
        np.datetime64(text).astype("M8[ms]").tobytes() for text in texts
    ]


def test_times_in_a_tuple_and_behind_a_pointer(launches):
    (line,) = launches("'store_time', (timedelta64(-2, 'W'), datetime64('1972')), of('<m8[s]')")
    assert line.split()[:2] == [struct.pack("q", count).hex() for count in (-14 * 86400, 24)]


def test_integers_count_the_kernels_unit(launches):
    (line,) = launches("'deadlines', 7, of('<i8'), of('<i8')")
    assert first_argument(line) == struct.pack("q", 7)


def test_a_pandas_timestamp_is_not_taken_for_its_nanoseconds(launches):
    timestamp = "type('Timestamp', (), {'value': 3 * 10**9, 'asm8': datetime64(3, 's')})()"
    (line,) = launches(f"'deadlines', {timestamp}, of('<i8'), of('<i8')")
    assert first_argument(line) == struct.pack("q", 3000)


def test_a_time_that_would_change_is_refused(launches):
    arrays = "of('<m8[s]'), of('<M8[ms]')"
    cases = {
        f"'deadlines', datetime64(1, 'ns'), {arrays}": "a datetime64[ns] that would be rounded",
        f"'deadlines', datetime64(2**62, 'D'), {arrays}": "[D] that is outside its range",
        f"'deadlines', datetime64('2024-02'), {arrays}": "[M], whose unit is not converted",
        f"'deadlines', datetime64(1, '10ms'), {arrays}": "[10ms], whose unit is not converted",
        f"'deadlines', timedelta64(1, 'ms'), {arrays}": "[ms], but got a timedelta64[ms].",
        f"'deadlines', 1.5, {arrays}": "is datetime64[ms], but got the floating-point number",
        "'deadlines', 0, of('<m8[ms]'), of('<M8[ms]')": "but got an array of timedelta64[ms]",
        "'deadlines', 0, of('<M8[s]'), of('<M8[ms]')": "but got an array of datetime64[s]",
        "'deadlines', 0, of('>m8[s]'), of('<M8[ms]')": "this machine's byte order",
        "'store_time', (0, 0), of('<m8[ms]')": "but got an array of timedelta64[ms]",
        "'store_time', timedelta64(1, 's'), of('<m8[s]')": "but got a timedelta64[s]",
        "'halves', timedelta64(1, 's'), of('<f2')": "is float16, but got a timedelta64[s]",
    }
    lines = [line for line in launches(*cases) if line.startswith("Argument")]
    for line, expected in zip(lines, cases.values(), strict=True):
        assert expected in line


def test_a_cuda_kernel_takes_no_times(with_driver, packs):
    script = f"PACK = 'k.kpk'\n{PRELUDE}\nlaunch('k', of('<M8[s]'), None)"
    assert "but got an array of datetime64[s]" in with_driver(script, packs)


def test_the_signature_that_converts_least_is_chosen(launches):
    *lines, refusal, _, _, _ = launches(
        "'fill', np.float32(0.1), of('<f4')",
        "'fill', 0.1, of('<f4')",
        "'fill', np.float32(0.5), of('<f8')",
        "'fill', 0.1, of('<i4')",
    )
    expected = [struct.pack("f", 0.1), struct.pack("d", 0.1), struct.pack("d", 0.5)]
    assert [first_argument(line) for line in lines] == expected
    assert refusal == "No signature of fill takes these arguments:"
