"""`build --variants`, `tune`, and what the other commands do with variants and winners."""

import json

import numpy as np
import pytest

import kernelpack as kp

FILL = """
template <int VALUE> __global__ void k(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 7; }
"""
LISTS = {
    "k": [
        {"name": "one", "template_arguments": 1, "block": 1},
        {"name": "two", "template_arguments": 2, "block": 2, "size_multiple": 2},
    ]
}


def build(project, lists=LISTS, source=FILL, target="cpu", **options):
    project.write("v.json", lists if isinstance(lists, str) else json.dumps(lists))
    return project.build(source, "--variants", "v.json", target=target, **options)


def tune(project, size, *flags, file="k.kpk", device="cpu", **options):
    operands = ("--size", size, "--device", device, f"out:out.npy:int32:{size}")
    return project.run("tune", file, "k", *operands, *flags, **options)


def tuned_kernel(project, file="k.kpk"):
    [kernel] = json.loads(project.run("inspect", file, "--json").stdout)["tuned_kernels"]
    return kernel


def test_python_and_a_file_as_windows_saves_it_give_one_pack(project):
    text = "\ufeff// Tiles.\n" + json.dumps(LISTS, indent=2)
    project.write("my tilés.json", text.replace("\n", "\r\n"))
    done = project.build(FILL, "--variants", "my tilés.json", "--json", "--depfile", "k.d")
    assert sum(json.loads(done.stdout).values()) == 2, "one compile for each target"
    assert "tilés.json" in (project.folder / "k.d").read_text()
    assert project.names() == ["k<1>"]

    variants = {"k": [kp.Variant(**fields) for fields in LISTS["k"]]}
    kp.build_pack(project.folder / "k.cu", project.folder / "p.kpk", "sm_90,cpu", variants=variants)
    assert (project.folder / "p.kpk").read_bytes() == (project.folder / "k.kpk").read_bytes()


def test_tune_reports_and_stores(project):
    build(project)
    assert "skipped: It takes only multiples of 2." in tune(project, 3, "--dry-run").stdout
    assert tuned_kernel(project)["winners"] == []

    report = json.loads(tune(project, 4, "--json", "--rtol", "float32=0.1").stdout)
    [winner] = tuned_kernel(project)["winners"]
    assert (winner["size"], winner["variant"]) == ([4, 1, 1], report["winner"])
    assert not (project.folder / "out.npy").exists()

    project.run("launch", "k.kpk", "k", "--size", 6, "out:out.npy:int32:7")
    assert np.load(project.folder / "out.npy").tolist() == [7] * 6 + [0]

    listed = project.run("inspect", "k.kpk").stdout
    assert "k<2>  block 2; multiples of 2" in listed
    assert report["device_name"] in listed.partition("winners of k/k")[2]
    assert "takes a number" in tune(project, 4, "--atol", "tiny", status=2).stderr
    assert "without the winners that it had for k/k" in build(project).stderr


def test_winners_of_other_devices_and_targets_merge_and_are_kept(project):
    build(project, target="sm_90")
    project.run("merge", "k.kpk", "-o", "gpu.kpk")
    build(project)
    for threads in (1, 2):
        project.run("merge", "k.kpk", "-o", f"{threads}.kpk")
        tune(project, 4, file=f"{threads}.kpk", env={"KERNELPACK_THREADS": threads})
    tune(project, 4, env={"KERNELPACK_THREADS": 1})
    rivals = [tuned_kernel(project, file)["winners"][0] for file in ("1.kpk", "k.kpk")]

    project.run("merge", "1.kpk", "2.kpk", "gpu.kpk", "k.kpk", "-o", "all.kpk")
    merged = tuned_kernel(project, "all.kpk")
    assert [variant["targets"] for variant in merged["variants"]] == [["cpu", "sm_90"]] * 2
    one_thread, two_threads = merged["winners"]
    assert one_thread["microseconds"] == min(rival["microseconds"] for rival in rivals)
    assert [two_threads] == tuned_kernel(project, "2.kpk")["winners"]

    assert ".entry" in project.run("inspect", "all.kpk", "--ptx", "k/k/two").stdout
    project.run("strip", "all.kpk", "-o", "all.kpk")
    assert "has no PTX" in project.run("inspect", "all.kpk", "--ptx", "k/k/two", status=1).stderr
    project.run("keygen", "-o", "maker")
    project.run("sign", "all.kpk", "--key", "maker.key")
    project.run("verify", "all.kpk", "--key", "maker.pub")
    assert tuned_kernel(project, "all.kpk") == merged

    project.run("extract", "all.kpk", "-o", "parts")
    assert json.loads((project.folder / "parts/tuned_kernels.json").read_text()) == [merged]
    project.run("launch", "parts/k%2Fk%2Ftwo.cpu.so", "k", "--grid=1", "--block=2", "out:o:int32:2")
    assert np.load(project.folder / "o").tolist() == [7, 7]


def test_packs_with_other_variants_do_not_merge(project):
    build(project)
    project.run("merge", "k.kpk", "-o", "old.kpk")
    build(project, {"k": [LISTS["k"][0], LISTS["k"][1] | {"block": 4}]})
    done = project.run("merge", "old.kpk", "k.kpk", "-o", "all.kpk", status=1)
    assert "variants k/k of k.kpk differs" in done.stderr


def test_variants_by_macros_do_not_pretend_to_share_variables(project):
    source = "__device__ int total; __global__ void k(int* out) { *out = total + N; }"
    lists = {"k": [{"name": f"n{n}", "defines": {"N": n}, "block": 1} for n in (1, 2)]}
    assert "their own copy of total" in build(project, lists, source).stderr
    with pytest.raises(kp.UnsupportedError, match="each has its own copy of total"):
        kp.Pack(project.folder / "k.kpk").module("k").variable("total", "cpu")


def test_template_instances_share_variables(project):
    build(project, source="__device__ int n; template <int> __global__ void k(int* o) { *o = n; }")
    pack = kp.Pack(project.folder / "k.kpk")
    pack.module("k").variable("n", "cpu").write(np.int32(5))
    out = np.zeros(1, np.int32)
    pack.tuned_kernel("k")[1](out)
    assert out[0] == 5


def test_a_variant_that_faults_is_named(project):
    source = "template <int N> __global__ void k(int* out) { *out = 1; if (N == 2) __trap(); }"
    build(project, source=source)
    assert "In the variant two of k" in tune(project, 2, status=1).stderr
    assert tuned_kernel(project)["winners"] == []


def test_variants_have_one_signature(project):
    lists = {"k": [{"name": t, "template_arguments": t, "block": 1} for t in ("int", "float")]}
    source = "template <class T> __global__ void k(T* out) {}"
    error = build(project, lists, source, "compute_80", status=1).stderr
    assert "one signature, but int is k<int>(int* out) and float is k<float>(float* out)" in error


def test_a_variant_that_does_not_compile_is_named(project):
    lists = {"k": [{"name": f"n{n}", "defines": {"N": n}, "block": 1} for n in (2, 3, 4)]}
    source = 'static_assert(N % 2 == 0, "odd"); __global__ void k() {}'
    error = build(project, lists, source, "compute_80", status=1).stderr
    assert "While building the variant n3 of k:" in error
    assert "odd" in error


def one(**fields):
    return {"k": [{"name": "a", "block": 1, **fields}]}


@pytest.mark.parametrize(
    ("lists", "error"),
    [
        ("", "In v.json: parse error at line 1"),
        ('{"k": [], "k": []}', '"k" is given twice'),
        ("[" * 9999, "nests too deep"),
        ([], "expected an object with a list of variants"),
        ({"k": []}, "variants of k is empty"),
        ({"k": [{"name": "a"}]}, "variant 1 of k: expected an object with a name and a block"),
        (one(blok=2), "'blok' is not one of"),
        (one(tile=[1.5]), "tile: expected a whole number, but found 1.5"),
        (one(tile=[1, 0]), "a of k has a tile of 1,0"),
        (one(block=[64, 64]), "more than 1024 threads"),
        (one(name="../a"), "is named '../a'"),
        (one(defines=["N=1", "N=2"]), "defines N twice"),
        (one(defines=["-I /"]), "not NAME or NAME=VALUE"),
        ({"k": one()["k"] * 2}, "Two variants of k are named a"),
        ({"k": one()["k"] * 257}, "the limit is 256"),
        ({"other/k": one()["k"]}, "no module named other"),
        ({"kk": one()["k"]}, "In the variant a of kk: There is no kernel named 'kk'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_variants_are_refused(project, lists, error):
    done = build(project, lists, "__global__ void k() {}", "compute_80", status=1)
    assert error in done.stderr
    assert not (project.folder / "k.kpk").exists()
