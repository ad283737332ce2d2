"""Projects outside the tree, which use an installation or fetch the source."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

CONSUMER = Path(__file__).parent / "consumer"
ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def configure(folder, *settings):
    shutil.copytree(CONSUMER, folder / "source")
    run("cmake", "-G", "Ninja", "-S", folder / "source", "-B", folder / "build", *settings)
    return folder / "build"


def test_an_installation_works_after_it_is_moved(build_folder, tmp_path):
    run("cmake", "--install", build_folder, "--prefix", tmp_path / "installed")
    prefix = (tmp_path / "installed").rename(tmp_path / "moved é")
    for file in (prefix / "lib/cmake/kernelpack").iterdir():
        assert str(build_folder) not in file.read_text()
    assert str(prefix / "libexec") in run(prefix / "bin/kernelpack", "doctor")

    project = tmp_path / "my project"
    build = configure(project, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_COMPILER=g++")
    run("cmake", "--build", build)
    assert run(build / "compiling") == "k(float* x)\n" * 2
    assert "no work to do" in run("cmake", "--build", build)
    (project / "source/include/base.h").write_text("constexpr int base = 50;")
    run("cmake", "--build", build)

    run("strip", build / "whole_runtime")
    assert (build / "whole_runtime").stat().st_size < 2_000_000
    shipped = Path(shutil.copy(build / "shipped", tmp_path))
    shutil.rmtree(prefix)
    shutil.rmtree(project)
    assert run(shipped, env={}) == "52\n"


def test_fetch_content_builds_from_a_git_url(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    # A repository of the working tree as it is now, committed or not.
    git = ("git", "--git-dir", tmp_path / "origin.git", "--work-tree", ROOT)
    run("git", "init", "--quiet", "--bare", "--initial-branch=main", tmp_path / "origin.git")
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    present = "\n".join(name for name in listed.splitlines() if (ROOT / name).exists())
    run(*git, "add", "--pathspec-from-file=-", input=present, cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "tree")

    # Unoptimised and in few translation units, since this builds kernelpack anew.
    settings = ("-DCMAKE_CXX_COMPILER=clang++-19", "-DCMAKE_UNITY_BUILD=ON")
    build = configure(
        tmp_path,
        f"-DKERNELPACK_URL={(tmp_path / 'origin.git').as_uri()}",
        "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0",
        *settings,
    )
    run("cmake", "--build", build, "--target", "shipped", "--parallel", os.cpu_count())
    assert run(build / "shipped") == "42\n"
