"""Builds CUDA source for one device and launches its kernels, through the command line."""

import copy
import json
from pathlib import Path

import numpy as np


class BuiltPack:
    def __init__(self, kernelpack, folder, device, source, *options):
        """`source` is a path, or the text of a file that will be called case.cu."""
        self.kernelpack, self.folder, self.device = kernelpack, folder, device
        if not isinstance(source, Path):
            (folder / "case.cu").write_text(source)
            source = folder / "case.cu"
        self.path = folder / "case.kpk"
        target = "cpu" if device == "cpu" else "native"
        kernelpack("build", source, "-o", self.path, "--target", target, *options)

    def launched_by(self, kernelpack):
        """The same pack, for another machine's command."""
        other = copy.copy(self)
        other.kernelpack = kernelpack
        return other

    def describe(self, kernel):
        (module,) = json.loads(self.kernelpack("inspect", self.path, "--json").stdout)["modules"]
        return next(entry for entry in module["images"][0]["kernels"] if entry["name"] == kernel)

    def launch(self, kernel, grid, block, *arguments, shared=0, **options):
        """Updates the arrays among the arguments in place, and returns the finished process."""
        arrays, words = {}, []
        for index, argument in enumerate(arguments):
            if isinstance(argument, np.ndarray):
                path = self.folder / f"{index}.npy"
                np.save(path, argument)
                arrays[path] = argument
            words.append(f"inout:{path}" if isinstance(argument, np.ndarray) else argument)
        grid, block = (",".join(map(str, np.atleast_1d(shape))) for shape in (grid, block))
        shape = ["--grid", grid, "--block", block, "--shared", shared, "--device", self.device]
        done = self.kernelpack("launch", self.path, kernel, *shape, *words, **options)
        for path, array in arrays.items():
            array[...] = np.load(path)
        return done
