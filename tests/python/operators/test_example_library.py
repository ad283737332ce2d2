"""examples/gated_norm, from its source to a model that trains with its wheel."""

import re
import shutil
import zipfile

import pytest

import kernelpack as kp

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def library(example):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(example)
        return __import__("gated_norm")


@pytest.mark.parametrize("shape", [(3, 7, 300), (1, 1), (0, 5)])
def test_it_agrees_with_pytorch(library, device, shape):
    torch.manual_seed(0)
    x, gate, weight = inputs = [
        torch.randn(size, device=device, requires_grad=True) for size in (shape, shape, shape[-1])
    ]
    functional = torch.nn.functional
    plain = functional.rms_norm(x, shape[-1:], weight, 1e-6) * functional.silu(gate)
    ours, expected = (
        (y, *torch.autograd.grad(y.sin().sum(), inputs))
        for y in (library.gated_norm(*inputs), plain)
    )
    torch.testing.assert_close(ours, expected, rtol=1e-4, atol=1e-4)


def test_a_model_trains_with_its_tuned_wheel(example, device, run_python, tmp_path):
    source, installed = shutil.copytree(example, tmp_path / "source"), tmp_path / "installed"
    run_python("tune.py", "--device", device, "--rows", 128, "--columns", 64, cwd=source)
    pip = ["-m", "pip", "--quiet", "--disable-pip-version-check"]
    run_python(*pip, "wheel", "--no-index", "--no-deps", "--no-build-isolation", ".", cwd=source)

    wheel = source / "gated_norm-1.0-py3-none-any.whl"
    contents = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert contents == {"gated_norm/__init__.py", "gated_norm/kernels.kpk"}

    run_python(*pip, "install", "--no-index", "--no-deps", "--target", installed, wheel)
    forward = kp.Pack(installed / "gated_norm/kernels.kpk").tuned_kernel("forward")
    assert forward.choice((100, 64), device).tuned

    script = shutil.copy(source / "train.py", tmp_path)
    output = run_python(script, "--device", device, path=[installed])
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", output)]
    assert losses[-1] < losses[0] / 10
