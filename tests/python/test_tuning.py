"""Variants: building them, launching by size, and tuning. tests/runtime has the rules of choice."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from gpu_tests import skip_for_another_gpu

import kernelpack as kp

SOURCE = Path(__file__).parents[1] / "runtime/variants.cu"
HOPPER = Path(__file__).parent / "kernels/hopper.cu"
LISTS = SOURCE.with_suffix(".json")


@pytest.fixture(scope="session")
def variants_file(prebuilt):
    def make(folder):
        lists = json.loads(LISTS.read_text())
        variants = {name: [kp.Variant(**fields) for fields in lists[name]] for name in lists}
        summary = kp.build_pack(SOURCE, folder / "v.kpk", "compute_90,cpu", variants=variants)
        assert summary.compiled + summary.cached == 4, "each target has two sets of macros"

    return prebuilt("variants", make) / "v.kpk"


@pytest.fixture
def file(variants_file, tmp_path):
    return Path(shutil.copy(variants_file, tmp_path / "tünéd pack.kpk"))


def zeros(place, count, dtype=np.int32):
    return place.put(np.zeros(count, dtype))


def test_a_launch_takes_a_size(variants_file, place):
    count_up = kp.Pack(variants_file).tuned_kernel("count_up")
    assert count_up.name == "count_up"
    assert [variant.name for variant in count_up.variants] == ["single", "broad", "double"]

    counts, seen = zeros(place, 70), zeros(place, 3)
    count_up[70](70, counts, seen)
    count_up.launch(70, counts, seen, size=(70, 1), device=place.device)
    count_up[0](70, counts, seen)
    assert place.get(counts).tolist() == [2] * 70
    assert place.get(seen).tolist() == [1, 3, 32]

    choice = count_up.choice(70, place.device)
    assert (choice.variant.name, choice.tuned, choice.grid) == ("single", False, (3, 1, 1))
    with pytest.raises(kp.InvalidArgumentError, match=r"Argument 2 \(counts\)"):
        count_up[70](70, zeros(place, 70, np.float32), seen)
    with pytest.raises(kp.InvalidArgumentError, match="size has 1 to 3 extents"):
        count_up[1, 1, 1, 1](70, counts, seen)


def test_a_default_with_a_cluster_gives_way_where_it_cannot_run(variants_file, place):
    row_sum = kp.Pack(variants_file).tuned_kernel("row_sum")
    x, sums = place.put(np.ones((5, 300), np.float32)), zeros(place, 5, np.float32)
    row_sum[5, 300](300, x, sums)
    assert place.get(sums).tolist() == [300] * 5

    choice = row_sum.choice((5, 300), place.device)
    expected = ("narrow", (5, 1, 1)) if place.device == "cpu" else ("pair", (5, 2, 1))
    assert (choice.variant.name, choice.grid) == expected
    assert choice.variant.tile == (1, None, 1)


def test_a_plain_kernel_is_its_default_variant(variants_file, place):
    pack = kp.Pack(variants_file)
    instance = "row_sum<32, 1>" if place.device == "cpu" else "row_sum<32, 2>"
    assert pack.kernel("row_sum").info(place.device).name == instance

    counts, seen = zeros(place, 1), zeros(place, 3)
    pack.kernel("count_up")[1, 1](1, counts, seen)
    assert place.get(seen)[0] == 1
    pack.kernel("step_of")[1, 1](seen)
    assert place.get(seen)[0] == 2


def test_tuning_stores_the_fastest_and_leaves_the_arrays(file, place):
    x = place.put(np.random.default_rng(1).standard_normal((40, 500), np.float32))
    sums = place.put(np.arange(40, dtype=np.float32))
    tuning = kp.tune(file, "row_sum", (40, 500), 500, x, sums, rounds=3)

    assert place.get(sums).tolist() == list(range(40))
    assert tuning.winner == min(tuning.microseconds, key=tuning.microseconds.get)
    assert "dynamic shared memory" in tuning.skipped["greedy"]
    assert ("pair" in tuning.skipped) == (place.device == "cpu")
    assert f"{tuning.winner} " in str(tuning)

    choice = kp.Pack(file).tuned_kernel("row_sum").choice((1, 9), place.device)
    assert (choice.variant.name, choice.tuned_size) == (tuning.winner, (40, 500, 1))


NAN, INF = float("nan"), float("inf")


@pytest.mark.parametrize(
    ("dtype", "first", "second", "options", "error"),
    [
        ("float32", [1, NAN, INF, 0], [1.00001, NAN, INF, -0.0], {}, None),
        ("float32", [1, 1, 1e-9], [1, 1, 1e-5], {}, None),
        ("float32", [1e-9, 1e-9], [1e-9, 2e-9], {}, "element 1 is 2e-09 from second, but 1e-09"),
        ("float32", [1, 1, -3e38], [1, 2, -3e38], {}, "element 1 is 2 from second"),
        ("float32", [1, 2], [1, NAN], {"rtol": 1e9}, "element 1 is nan"),
        ("float32", [INF], [3e38], {}, "but inf from first"),
        ("float32", [1], [1.01], {"rtol": {"float32": 0.1}}, None),
        ("float32", [1], [1.01], {"rtol": {"float64": 0.1}}, "rtol=0.0001"),
        ("float32", [1], [1.00001], {"rtol": 0}, "1 number differs"),
        ("float32", [1], [3], {"atol": 2}, None),
        ("float16", [1, 6e-8], [1.001, 0], {}, None),
        ("float16", [-1.5], [-1.75], {}, "is -1.75 from second, but -1.5 from first"),
        ("float64", [1], [1 + 1e-8], {}, "is 1.00000001 from"),
        ("complex64", [1, 1j], [1, 2j], {}, "element 1 is 2 from"),
        ("int64", [5, 2**62], [5, 2**62 + 1], {"rtol": 1}, "element 1 .* must be equal"),
    ],
)
def test_variants_must_agree(file, place, dtype, first, second, options, error):
    arrays = [place.put(np.array(values, dtype)) for values in (first, second, [9] * len(first))]
    before = file.read_bytes()

    def tune():
        kp.tune(file, "pick", 1, arrays[0].nbytes, *arrays, rounds=1, **options)

    if error:
        with pytest.raises(kp.InvalidArgumentError, match=rf"argument 4 \(out\): .*{error}"):
            tune()
    else:
        tune()
    assert (file.read_bytes() == before) == bool(error)
    assert place.get(arrays[2]).tolist() == [9] * len(first)


def test_each_run_starts_from_the_same_struct_of_arrays(variants_file, place):
    length, items = zeros(place, 1), zeros(place, 4000)
    append = kp.Pack(variants_file).tuned_kernel("append")
    tuning = append.measure(8, {"length": length, "items": items[:8]}, rounds=2)
    assert set(tuning.microseconds) == {"one", "four"}
    assert not place.get(length).any()
    assert not place.get(items).any()


def test_what_a_tensor_map_stores_is_put_back(gpu, gpu_target, tmp_path):
    if int(gpu_target[3:]) < 90:
        skip_for_another_gpu("sm_90 or later")
    file, box = tmp_path / "maps.kpk", (8, 32)
    variants = [
        kp.Variant("only", block=box[::-1]),
        kp.Variant("vast", block=1, cluster=64, tile=(None,)),
    ]
    kp.build_pack(HOPPER, file, gpu_target, variants={"through_maps": variants})

    x, y, seen = (gpu.put(np.full((16, 64), value, np.float32)) for value in (1, 2, 3))
    maps = kp.TensorMap(x, box, swizzle=128, read_only=True), kp.TensorMap(y, box, swizzle=128)
    assert "cluster" in kp.tune(file, "through_maps", (64, 16), *maps, seen).skipped["vast"]
    assert (y == 2).all()

    kp.Pack(file).tuned_kernel("through_maps")[64, 16](*maps, seen)
    assert y[:, 63].tolist() == [1 + row % 8 for row in range(16)]


def test_arrays_behind_pointers_must_be_named(variants_file):
    length, items = np.zeros(1, np.int32), np.zeros(8, np.int32)
    parts = np.array([length.ctypes.data, items.ctypes.data], np.uint64)
    append = kp.Pack(variants_file).tuned_kernel("append_indirectly")

    with pytest.raises(kp.InvalidArgumentError, match="could not put back"):
        append.measure(8, parts)
    with pytest.raises(kp.InvalidArgumentError, match="item 2 of `also_written`: element 0 is 4"):
        append.measure(8, parts, also_written=[length, items])
    assert not length.any()
    assert not items.any()


def test_results_that_were_there_before_give_a_warning(variants_file):
    ones = np.ones(4, np.float32)
    with pytest.warns(kp.KernelpackWarning, match="changed none of its arrays"):
        kp.Pack(variants_file).tuned_kernel("pick").measure(1, 16, ones, ones, ones.copy())


@pytest.mark.parametrize(
    ("size", "options", "error"),
    [
        (8, {}, r"argument 3 \(seen\)"),
        (8, {"scratch": ["sen"]}, "'sen' is named as scratch"),
        (8, {"scratch": ["seen", "counts"]}, "cannot be compared"),
        (8, {"rtol": -1}, "tolerance cannot be -1"),
        (8, {"atol": {"int32": 1}}, "integers must be equal"),
        (8, {"rtol": {"float": 1}}, "'float', which is no type"),
        (8, {"rounds": 0}, "rounds, not 0"),
        (0, {}, "launches nothing"),
    ],
)
def test_tuning_refuses(file, size, options, error):
    with pytest.raises(kp.InvalidArgumentError, match=error):
        kp.tune(file, "count_up", size, 8, np.zeros(8, np.int32), np.zeros(3, np.int32), **options)


def test_a_signed_pack_is_measured_but_not_changed(file, tmp_path):
    unsigned = shutil.copy(file, tmp_path / "unsigned.kpk")
    key = kp.generate_keys(tmp_path / "maker")
    kp.sign_pack(file, tmp_path / "maker.key")
    arguments = (8, np.ones((2, 8), np.float32), np.zeros(2, np.float32))
    with pytest.raises(kp.InvalidArgumentError, match="is signed"):
        kp.tune(file, "row_sum", (2, 8), *arguments)

    kp.Pack(file, key=key).tuned_kernel("row_sum").measure((2, 8), *arguments).store(unsigned)
    kp.sign_pack(unsigned, tmp_path / "maker.key")
    assert kp.Pack(unsigned, key=key).tuned_kernel("row_sum").choice(1, "cpu").tuned


def test_an_unknown_name_lists_the_tuned_kernels(variants_file, basics_file):
    assert kp.Pack(variants_file).tuned_kernel("variants/pick").name == "pick"
    with pytest.raises(kp.NotFoundError, match="row_sum"):
        kp.Pack(variants_file).tuned_kernel("rowsum")
    with pytest.raises(kp.NotFoundError, match="given when a pack is built"):
        kp.Pack(basics_file).tuned_kernel("saxpy")
