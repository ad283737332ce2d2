import pytest

CALLER = '__device__ int value();\nextern "C" __global__ void fill(int* x) { *x = value(); }'
CALLEE = "__device__ int value() { return __CUDA_ARCH__; }"
PTX = ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry %s() { ret; }"


def linking(architecture, lto=False, **more):
    options = [f"-arch=compute_{architecture}", "-dlto" if lto else "-rdc=true"]
    return {
        "call": "link",
        "inputs": [
            {"source": CALLER, "options": options},
            {"source": CALLEE, "options": options, **more},
        ],
        "options": [f"-arch=sm_{architecture}", *(["-lto"] if lto else [])],
    }


@pytest.mark.parametrize("lto", [False, True])
def test_a_link_is_rebuilt_from_its_rebuilt_inputs(app, lto):
    calls = [linking(80, lto), linking(90, lto)]
    plain = app.plain(*calls)
    assert [result["status"] for result in plain.results] == [[0, 0, 0, 0]] * 2
    recorded = app.record(calls[0], flags=["--target", "sm_90"])
    assert "2 NVRTC compiles and 1 nvJitLink link in app.kpk, and built 3 more" in recorded.messages
    assert app.replay(*calls) == (plain.results, "")


def test_a_link_that_optimises_can_be_shipped_as_ptx(app):
    app.record(linking(90, lto=True), flags=["--target", "compute_80"])
    (result,) = app.replay(linking(120, lto=True)).results
    assert result["cubin target"] == "sm_80"


def test_any_other_link_cannot(app):
    recorded = app.record(linking(90), flags=["--target", "compute_80"])
    assert "was not built for compute_80: only a link of LTO-IR" in recorded.messages
    assert "only for sm_90" in app.replay(linking(120)).results[0]["log"]


def test_inputs_for_another_gpu_do_not_pass_for_the_recorded_ones(app):
    app.record(linking(90), flags=["--target", "sm_80"])
    mixed = {**linking(80), "options": ["-arch=sm_90"]}
    assert "the inputs differ" in app.replay(mixed).results[0]["log"]


def test_an_input_may_come_from_the_applications_own_cache(app):
    call = linking(80, keep_in="callee.ptx")
    recorded = app.record(call)
    assert (app.folder / "callee.ptx").exists()
    assert app.replay(call) == (recorded.results, "")


def test_the_order_of_inputs_counts(app):
    call = {"call": "link", "inputs": [PTX % "a", PTX % "b"], "options": ["-arch=sm_80"]}
    app.record(call)
    replayed = app.replay(call, {**call, "inputs": call["inputs"][::-1]}).results
    assert [any(result["status"]) for result in replayed] == [False, True]


def test_a_failure_replays_at_the_step_where_it_happened(app):
    calls = [
        {"call": "link", "inputs": [PTX % "a"], "options": ["-arch=sm_80", "-nonsense"]},
        {"call": "link", "inputs": [PTX % "a", PTX % "?"], "options": ["-arch=sm_80"]},
    ]
    plain = app.plain(*calls)
    assert [[bool(status) for status in result["status"]] for result in plain.results] == [
        [True],
        [False, False, True],
    ]
    assert app.record(*calls).results == plain.results
    assert app.replay(*calls) == (plain.results, "")
