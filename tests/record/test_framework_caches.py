"""PyTorch, Triton, JAX and tvm-ffi with no GPU: recorded, and then replayed with no compilers, in
another folder and from another installation. check_on_gpu.py does the rest."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def installation():
    """scripts/setup keeps these frameworks apart, as they bring NVIDIA's libraries with them."""
    apart = Path(sys.prefix, "frameworks")
    if (apart / "bin/python").exists():
        return apart
    if not all(map(find_spec, ["torch", "triton", "jax", "tvm_ffi"])):
        pytest.skip("needs the packages of requirements-frameworks.txt")
    return Path(sys.prefix)


class Script:
    """One of compile_paths/, in the application's folder."""

    def __init__(self, app, installation, name):
        self.app = app
        self.installation = installation
        self.name = name
        self.command = [installation / "bin/python", name]

    def record(self, *arguments, **options):
        return self.app.record_command(*self.command, *arguments, **options)

    def replay(self, *arguments, **options):
        elsewhere = self.app.folder.parent / "installed"
        command = [elsewhere / "bin/python", self.name, *arguments]
        return self.app.replay_bare(
            *command, hiding=["--move", self.installation, elsewhere], **options
        )

    def share(self, *arguments, store):
        start = ["run", "--fallback", "--", *self.command]
        return self.app.kernelpack(*start, *arguments, KERNELPACK_REMOTE=store.url)


@pytest.fixture
def script(app, installation, needs_hiding, tmp_path):
    shutil.copytree(HERE / "compile_paths", app.folder, dirs_exist_ok=True)
    shutil.copytree(HERE / "gpu_clients", app.folder, dirs_exist_ok=True)
    app.variables |= {"CUDA_HOME": str(app.toolkit.root), "JAX_PLATFORMS": "cpu"}
    app.variables |= {"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    app.variables.pop("PYTHONDONTWRITEBYTECODE", None)  # PyTorch would take 15 s to import.
    return lambda name: Script(app, installation, name)


STRICT = {"flags": ["--strict"]}


@pytest.mark.usefixtures("nvcc")
def test_an_extension_in_cpp_and_cuda(app, script):
    extension = script("extension_client.py")
    recorded = extension.record()
    assert "Recorded 2 c++ calls and 1 nvcc compile" in recorded.stderr
    app.move()
    assert extension.replay(**STRICT).stdout == recorded.stdout

    app.write({"include/cubic.h": "#define CUBIC(x) (x)"})
    assert "include/cubic.h is not as it was" in extension.replay(status=1).stderr


@pytest.mark.usefixtures("nvcc")
def test_tvm_ffi(app, script):
    module = script("with_tvm_ffi.py")
    recorded = module.record()
    app.move()
    assert module.replay(**STRICT).stdout == recorded.stdout


def test_torch_compile_on_the_cpu(app, script, redis):
    training = script("with_inductor.py")
    assert training.record(2).stdout == "10912.0 1024.0\n"
    app.move()
    assert training.replay(2, **STRICT).stdout == "10912.0 1024.0\n"
    assert "MissError" in training.replay(3, **STRICT, status=1).stderr

    contents = app.inspect()
    assert not [
        name for name in contents["recorded_files"] if name.endswith((".py", ".cpp", ".so"))
    ]
    assert "Inductor's files hold the Python" in app.kernelpack("inspect", "app.kpk").stdout

    app.kernelpack("cache", "seed", "app.kpk", KERNELPACK_REMOTE=redis.url)
    shared = training.share(2, store=redis)
    assert shared.stdout == "10912.0 1024.0\n"
    assert "for Inductor. The shared store answered" in shared.stderr
    assert "compiler was used" not in shared.stderr and "own compiler" not in shared.stderr


def test_triton_restores_only_what_is_asked_for(app, script):
    kernels = script("with_triton.py")
    recorded = kernels.record(2, 3, 4)
    app.move()
    assert kernels.replay(2, 3, 4, **STRICT).stdout == recorded.stdout
    assert kernels.replay(3, KERNELPACK_LOG="info").stderr.count("restored Triton's") == 1
    endings = {os.path.splitext(name)[1] for name in app.inspect()["recorded_files"]}
    assert endings == {".cubin", ".json", ".so"}

    assert "has no scale for Triton, which used its own compiler" in kernels.replay(5).stderr
    refused = kernels.replay(5, **STRICT, status=1)
    assert (refused.stdout, refused.stderr.count("The pack missed 1 request")) == ("helps\n", 1)


def test_a_script_may_start_the_replay_itself(app, script, build_folder):
    kernels = script("with_triton.py")
    recorded = kernels.record(2)
    start = "import kernelpack, runpy; kernelpack.replay('app.kpk', strict=True)"
    command = [kernels.command[0], "-c", f"{start}; runpy.run_path('with_triton.py')", 2]
    done = app.execute(*app.hidden, "--host", *command, PYTHONPATH=build_folder / "python")
    assert done.stdout == recorded.stdout
    assert "kernelpack:" not in done.stderr


def test_triton_with_no_adapter_is_restored_whole(app, script):
    kernels = script("with_triton.py")
    kernels.command.insert(1, "-I")
    recorded = kernels.record(2)
    assert app.replay_bare(*kernels.command, 2, **STRICT).stdout == recorded.stdout


def test_triton_is_given_the_libdevice_that_it_had(app, script):
    kernels = script("with_triton.py")
    recorded = kernels.record(2, LIKE_EAGER=1)
    assert "libdevice.10.bc" in app.inspect()["recorded_files"]
    assert kernels.replay(2, LIKE_EAGER=1, **STRICT).stdout == recorded.stdout


def test_a_kernel_has_one_key_whichever_of_inductors_processes_compiles_it(app, script):
    """PyTorch 2.11 brings a ptxas of another version than Triton's. A stub plays that PyTorch."""
    choosing = """import os, triton
def _set_triton_ptxas_path():
    os.environ["TRITON_PTXAS_PATH"] = triton.__path__[0] + "/backends/nvidia/bin/ptxas-blackwell"
"""
    app.write({"torch/__init__.py": "", "torch/version.py": "__version__ = '2.11.0'"})
    app.write({"torch/_inductor/runtime/compile_tasks.py": choosing})
    kernels = script("with_triton.py")
    recorded = kernels.record(2, ROUTE="worker")
    # Only a pack with some of Inductor's files, or a strict run, brings that adapter in.
    assert kernels.replay(2, ROUTE="main", **STRICT).stdout == recorded.stdout


def test_ranks_compile_each_triton_kernel_once(app, script, redis):
    ranks = 'for rank in 0 1 2; do "$@" 2>$rank.log >$rank.out & done; wait'
    launch = [app.program, "run", "--fallback", "--", *script("with_triton.py").command, 2, 3]
    app.execute("sh", "-c", ranks, "sh", *launch, KERNELPACK_REMOTE=redis.url)
    messages = "".join(file.read_text() for file in app.folder.glob("*.log"))
    assert messages.count("for Triton, which used its own compiler") == 2
    assert messages.count("for Triton. The shared store answered") == 4
    assert len({file.read_text() for file in app.folder.glob("*.out")}) == 1


def test_jax(app, script, redis):
    programs = script("with_jax.py")
    assert programs.record(2, 3).stdout == "4.0\n12.0\n"
    app.move()
    assert programs.replay(3, 2, **STRICT).stdout == "12.0\n4.0\n"
    assert "has no jit_power for JAX, which used its own compiler" in programs.replay(4).stderr
    assert programs.replay(4, **STRICT, status=1).stdout == ""

    assert "its own compiler" in programs.share(5, store=redis).stderr
    assert "for JAX. The shared store answered" in programs.share(5, store=redis).stderr


def test_a_framework_that_compiles_unseen_is_named(app, script):
    recorded = script("with_jax.py").record("elsewhere", 2)
    assert "JAX compiled unseen, because the application moved its cache to own" in recorded.stderr


def test_a_cache_of_which_nothing_was_recorded_is_left_alone(app):
    names = ["TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "JAX_COMPILATION_CACHE_DIR"]
    names += ["TORCH_EXTENSIONS_DIR"]
    app.record_command("gcc", "--version")
    done = app.replay_command("printenv", *names, **dict.fromkeys(names, "mine"))
    assert done.stdout.split() == ["mine"] * len(names)


def test_a_path_in_a_pickle_of_inductor_leads_to_the_new_cache(app):
    folder = (
        "import os, pickle; os.makedirs(c := os.environ['TORCHINDUCTOR_CACHE_DIR'], exist_ok=1)"
    )
    write = "open(c + '/graph', 'wb').write(pickle.dumps([c + '/graph', 1]))"
    read = "print(os.path.samefile(pickle.load(open(c + '/graph', 'rb'))[0], c + '/graph'))"
    app.record_command(sys.executable, "-c", f"{folder}; {write}")
    (other := app.folder.parent / "longer-than-the-other").mkdir()
    done = app.replay_command(sys.executable, "-c", f"{folder}; {read}", TMPDIR=other)
    assert done.stdout == "True\n"
