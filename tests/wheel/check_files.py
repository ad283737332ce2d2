"""What is in dist/."""

import subprocess
import tarfile
import zipfile

import pytest
from environments import REPOSITORY
from roots import DIST
from wheels import PLATFORM, audit

MAIN_WHEELS = ["cp310-cp310", "cp311-cp311", "cp312-abi3"]


def only(pattern):
    (file,) = DIST.glob(pattern)
    return file


@pytest.mark.parametrize("tag", MAIN_WHEELS)
def test_a_main_wheel_is_small_and_whole(tag):
    wheel = only(f"kernelpack-*-{tag}-{PLATFORM}.whl")
    audit(wheel)
    assert wheel.stat().st_size < 15e6

    names = zipfile.ZipFile(wheel).namelist()
    assert {"kernelpack/_core.pyi", "kernelpack/py.typed"} <= set(names)
    assert any(name.endswith("THIRD_PARTY_NOTICES.md") for name in names)
    assert not any(name.endswith(".a") or "cpu-compiler" in name for name in names)


def test_the_cpu_wheel_has_its_notices_and_shares_no_file():
    wheel = only(f"kernelpack_cpu-*-py3-none-{PLATFORM}.whl")
    audit(wheel)

    names = zipfile.ZipFile(wheel).namelist()
    assert all(name.startswith("kernelpack_cpu") for name in names)
    notices = {name.rpartition("/")[2] for name in names if "/licenses/" in name}
    assert {"THIRD_PARTY_NOTICES.md", "LLVM.txt", "LGPL-2.1.txt", "GPL-3.0.txt"} <= notices


def test_the_archive_names_no_folder_of_the_build():
    with tarfile.open(only("*.tar.gz")) as tar:
        descriptions = [member for member in tar if member.name.endswith((".cmake", ".pc"))]
        assert any(member.name.endswith("kernelpack.pc") for member in descriptions)
        for member in descriptions:
            assert b"build-wheel" not in tar.extractfile(member).read(), member.name


def test_cmake_builds_with_the_archive_and_its_own_libraries(tmp_path):
    subprocess.run(["tar", "-xf", only("*.tar.gz"), "-C", tmp_path], check=True)
    (prefix,) = tmp_path.iterdir()
    build = tmp_path / "build"
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_COMPILER=g++"]
    source = REPOSITORY / "tests/install/consumer"
    subprocess.run(["cmake", "-G", "Ninja", "-S", source, "-B", build, *settings], check=True)
    assert f"{prefix}/lib/kernelpack/libzstd.a" in (build / "build.ninja").read_text()

    subprocess.run(["cmake", "--build", build, "--target", "shipped", "compiling"], check=True)
    assert subprocess.check_output([build / "shipped"], env={}, text=True) == "42\n"
    assert subprocess.check_output([build / "compiling"], text=True) == "k(float* x)\n" * 2
