"""A folder of sources, and the commands that build and run them."""

import json

import numpy as np


class Project:
    """By default the source is k.cu, the pack k.kpk and a kernel `k(int* out)`."""

    def __init__(self, kernelpack, folder):
        self.kernelpack = kernelpack
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def run(self, *words, **options):
        return self.kernelpack(*words, cwd=self.folder, **options)

    def build(self, text, *flags, target="sm_90,cpu", **options):
        self.write("k.cu", text)
        return self.run("build", "k.cu", "-o", "k.kpk", "--target", target, *flags, **options)

    def launch(self, device, kernel="k", count=1, block=1, **options):
        shape = ("--device", device, "--grid", 1, "--block", block)
        return self.run("launch", "k.kpk", kernel, *shape, f"out:out.npy:int32:{count}", **options)

    def values(self, device, kernel="k", count=1, block=1):
        self.launch(device, kernel, count, block)
        return np.load(self.folder / "out.npy").tolist()

    def images(self, module=0, file="k.kpk"):
        """By target."""
        modules = json.loads(self.run("inspect", file, "--json").stdout)["modules"]
        return {image["target"]: image for image in modules[module]["images"]}

    def names(self, kind="kernels", module=0):
        """The names of the kernels or variables, which must be the same for every target."""
        first, *others = (sorted(x["name"] for x in i[kind]) for i in self.images(module).values())
        assert others == [first] * len(others)
        return first

    def stored_constant(self):
        """What the only kernel stores, read from the PTX for a machine with no GPU."""
        ptx = self.run("inspect", "k.kpk", "--ptx", "k").stdout
        return int(ptx.rpartition("\tmov.")[2].partition(";")[0].rpartition(" ")[2])
