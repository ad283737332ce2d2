"""Recording Warp programs, replaying them, and using their packs."""

import json
import re

import pytest
from warp_programs import ADD, ADDING_SCRIPT, SHOW, START, results

import kernelpack as kp


def test_runs_are_appended_and_merged(programs):
    programs.write("src/app.py", ADDING_SCRIPT)
    programs.record("a.kpk", "src/app.py", 1)
    programs.record("a.kpk", "src/app.py", 2, flags=["--append"])
    programs.record("a.kpk", "src/app.py", 1, flags=["--append", "--target", "compute_80"])
    programs.record("b.kpk", "src/app.py", 3)
    programs.kernelpack("merge", "a.kpk", "b.kpk", "a.kpk", "-o", "all.kpk")
    programs.kernelpack("verify", "all.kpk")
    assert kp.Pack(programs.folder / "all.kpk").module_names == ["app", "app@2", "app@3"]

    programs.kernelpack("stubs", "all.kpk", "src", "-o", "shipped")
    for amount in (1, 2, 3):
        assert results(programs.replay("all.kpk", "shipped/app.py", amount)) == [amount]


@pytest.mark.parametrize("call", ["kp.replay('app.kpk')", "kp.warp.use('app.kpk')"])
def test_one_script_serves_recording_and_shipping(programs, call):
    programs.write("src/app.py", f"import kernelpack as kp; {call}\n{ADDING_SCRIPT}")
    programs.record("app.kpk", "src/app.py", 4)
    programs.kernelpack("stubs", "app.kpk", "src", "-o", "shipped")
    assert results(programs.python("shipped/app.py", 4)) == [4]
    assert results(programs.replay("app.kpk", "shipped/app.py", 4, may_compile=True)) == [4]


def test_a_recording_of_warps_cache_replays(programs):
    """Python's -E keeps kernelpack out, which leaves what the first release recorded."""
    programs.write("app.py", ADDING_SCRIPT)
    assert "2 Warp files" in programs.record("app.kpk", "-E", "app.py", 2).stderr
    done = programs.replay("app.kpk", "app.py", 2)
    assert (results(done), "kernelpack" in done.stderr) == ([2], False)
    assert "An older recording" in programs.use("app.kpk", "app.py", 2, status=1).stderr


def test_the_application_needs_no_package_and_keeps_its_sitecustomize(programs):
    programs.write("site/sitecustomize.py", "import builtins; builtins.THEIRS = 5")
    programs.write("app.py", ADDING_SCRIPT.replace("sys.argv[1]", "THEIRS"))
    assert "1 Warp kernel" in programs.record("app.kpk", "app.py", PYTHONPATH="site").stderr
    assert results(programs.replay("app.kpk", "app.py", PYTHONPATH="site")) == [5]


def test_a_crash_and_a_child_lose_nothing(programs):
    child = (
        "import multiprocessing as m; p = m.get_context('spawn').Process(target=work); p.start()"
    )
    programs.write(
        "app.py",
        f"{START}AMOUNT = 1.0{ADD}{SHOW}def work(): show(add)\n"
        f"if __name__ == '__main__':\n {child}; p.join(); import os; os._exit(int(sys.argv[1]))",
    )
    assert "1 Warp kernel" in programs.record("app.kpk", "app.py", 3, status=3).stderr
    done = programs.replay("app.kpk", "app.py", 0, may_compile=True)
    assert (results(done), "kernelpack" in done.stderr) == ([1], False)


def test_two_libraries_have_a_pack_each_and_a_third_stays_warps(programs):
    for name, amount in (("first", 1.0), ("second", 20.0), ("third", 300.0)):
        programs.write(f"src/{name}.py", f"{START}AMOUNT = {amount}{ADD}")
    for name in ("first", "second"):
        programs.kernelpack("build", f"src/{name}.py", "-o", f"{name}.kpk", "--target", "cpu")
        programs.kernelpack("stubs", f"{name}.kpk", f"src/{name}.py", "-o", f"{name}-shipped")

    # The second is imported before its pack is in use.
    programs.write(
        "app.py",
        f"{START}{SHOW}sys.path[:0] = ['first-shipped', 'second-shipped', 'src']\n"
        "import kernelpack as kp; kp.warp.use('first.kpk'); import first, second, third\n"
        "kp.warp.use(kp.Pack('second.kpk')); show(first.add, second.add, third.add)",
    )
    done = programs.python("app.py")
    assert results(done) == [321]
    assert re.findall(r"Module (\w+) .*compiled", done.stdout) == ["third"]
    assert "KernelpackWarning" not in done.stderr
    assert "forbids" in programs.python("app.py", KERNELPACK_LOAD_ONLY="third", status=1).stderr


def test_a_key_is_required_inside_a_launcher_too(programs):
    programs.kernelpack("keygen", "-o", "acme")
    start = "import kernelpack as kp; kp.replay('app.kpk', key=kp.PublicKey.from_file('acme.pub'))"
    programs.write("app.py", f"{start}\n{ADDING_SCRIPT}")
    programs.record("app.kpk", "app.py", 2)
    use = "import kernelpack as kp; kp.warp.use('app.kpk', key=kp.PublicKey.from_file('acme.pub'))"
    assert "UntrustedError" in programs.python("-c", use, status=1).stderr

    programs.kernelpack("sign", "app.kpk", "--key", "acme.key")
    done = programs.replay("app.kpk", "app.py", 2, may_compile=True)
    assert (results(done), "kernelpack" in done.stderr) == ([2], False)


def test_what_cannot_be_a_module_stays_in_warps_cache(programs):
    bad = "@wp.func_native('return wp::only_on_gpus(x);')\ndef odd(x: float) -> float: ...\n"
    bad = bad.replace(
        "return wp::only_on_gpus(x);", "\\n#ifdef __CUDACC__\\n#error no\\n#endif\\nreturn x;"
    )
    other = "@wp.kernel\ndef other(x: wp.array(dtype=float)):\n    x[0] += odd(2.0)\n"
    programs.write("src/app.py", f"{START}AMOUNT = 1.0{ADD}{bad}{other}{SHOW}show(add, other)")
    said = programs.record("app.kpk", "src/app.py", flags=["--target", "sm_80"]).stderr
    assert "Warp's other of app is left out: for sm_80" in said
    assert "app has Warp's own CPU code" in said

    said = programs.kernelpack("stubs", "app.kpk", "src", "-o", "shipped").stderr
    assert "The body stays (other was not built) of app.py:other" in said
    assert results(programs.replay("app.kpk", "shipped/app.py")) == [3]


def test_a_program_is_recorded_for_arm_too(programs):
    programs.write("app.py", f"{START}AMOUNT = 1.0{ADD}{SHOW}show(add)")
    programs.record("app.kpk", "app.py", flags=["--target", "cpu_aarch64"])
    assert results(programs.replay("app.kpk", "app.py")) == [1]

    (module,) = json.loads(programs.kernelpack("inspect", "app.kpk", "--json").stdout)["modules"]
    on_x86, on_arm = module["images"]
    assert (on_x86["target"], on_arm["target"]) == ("cpu", "cpu_aarch64")
    assert on_arm["kernels"] == on_x86["kernels"]


def test_warps_own_compiler_is_refused_for_another_processor(programs):
    programs.write("lib.py", f"{START}AMOUNT = 1.0{ADD}")
    build = "kp.build_pack('lib.py', 'lib.kpk', 'cpu_aarch64', cpu_compiler='warp')"
    programs.write("build.py", f"import kernelpack as kp\n{build}")
    said = programs.python("build.py", status=1).stderr
    assert "Warp's own compiler builds only for this machine's processor, cpu." in said
