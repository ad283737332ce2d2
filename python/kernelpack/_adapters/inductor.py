"""PyTorch's compiler and its builder of extensions. An entry is a graph's folder, or a kernel's."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import os
import sys
import tempfile
from typing import Any

from . import FALLS_BACK, IS_REPLAY, SESSION, Cache, triton, wraps

OLDEST = "torch.version", (2, 8)

cache = Cache("Inductor")


def _is_cache_ours() -> bool:
    from torch._inductor.runtime.runtime_utils import cache_dir

    is_ours = cache.is_at(cache_dir())
    if not is_ours:
        cache.report_other_folder(cache_dir())
    return is_ours


def _restore_when_sought(graphs: Any) -> None:
    @wraps(graphs, "_get_tmp_dir_for_key")
    def find_folder(original: Any, *arguments: Any) -> Any:
        folder = original(*arguments)
        if folder.startswith(cache.folder + "/"):
            cache.restore(os.path.relpath(folder, cache.folder))
        return folder


def serve_autograd(module: Any) -> None:
    """Its entries hold how a function was split into forward and backward graphs."""
    if cache.folder:
        _restore_when_sought(module.AOTAutogradCache)


def serve_graphs(module: Any) -> None:
    if not cache.folder:
        return
    graphs = module.FxGraphCache
    _restore_when_sought(graphs)

    def entry_of(key: str) -> str:
        return str(os.path.relpath(graphs._get_tmp_dir_for_key(key), cache.folder))

    @wraps(graphs, "prepare_key")
    def make_key(original: Any, *arguments: Any, **keywords: Any) -> Any:
        key, details = original(*arguments, **keywords)
        if key is None and not IS_REPLAY:
            cache.note(
                f"Inductor does not cache a graph ({details.get('cache_bypass_reason')}). Its "
                "kernels are recorded, but each replay generates their source again."
            )
        return key, details

    # Nobody waits for another's graph, as the ranks may have to compile together.
    @wraps(graphs, "load_with_key")
    def find_graph(original: Any, key: str, *arguments: Any, **keywords: Any) -> Any:
        graph, details = original(key, *arguments, **keywords)
        if not _is_cache_ours() or graph is not None:
            return graph, details
        cache.refuse_if_strict(f"graph {key}")
        if cache.fetch(entry_of(key)):
            return original(key, *arguments, **keywords)
        return graph, details

    @wraps(graphs, "_write_to_local_cache")
    def keep_graph(original: Any, key: str, content: bytes) -> None:
        original(key, content)
        if not entry_of(key).startswith(".."):
            cache.share(entry_of(key))

    if IS_REPLAY and not FALLS_BACK:
        # No compiler will read it, and Inductor would run `openssl` to name it.
        @wraps(module, "_precompile_header")
        def write_header(original: Any, header: str, *arguments: Any, **keywords: Any) -> Any:
            return module.write(f"#include <{header}>\n", "h")[1]

    cache.promise_to_ask()


def watch_compiles(module: Any) -> None:
    if not cache.folder:
        return

    @wraps(module, "fx_codegen_and_compile")
    def compile_graph(original: Any, *arguments: Any, **keywords: Any) -> Any:
        if module.config.force_disable_caches or not module.config.fx_graph_cache:
            cache.report_unseen("the application switched its cache off")
        else:
            _is_cache_ours()
        return original(*arguments, **keywords)


def _without_source(files: list[Any]) -> list[Any]:
    """Those of a Triton kernel's files that it is loaded from, with an index of just those."""
    kept = [file for file in files if file.filename.endswith((".json", ".cubin", ".hsaco"))]
    names = {file.filename for file in kept}
    for place, file in enumerate(kept):
        if file.filename.startswith("__grp__"):
            paths = json.loads(file.payload)["child_paths"]
            index = {"child_paths": {name: paths[name] for name in paths if name in names}}
            kept[place] = dataclasses.replace(file, payload=json.dumps(index).encode())
    return kept


def serve_bundles(module: Any) -> None:
    """A graph's entry carries its Triton kernels, and writes them straight into Triton's cache."""
    if not triton.cache.folder:
        return

    @wraps(module.TritonBundler, "collect")
    def make_bundle(original: Any, bundler: Any) -> Any:
        bundle, details = original(bundler)
        for kernel in bundle.kernel_artifacts:
            kernel.artifacts[:] = _without_source(kernel.artifacts)
        return bundle, details

    @wraps(module.TritonBundler, "read_and_emit")
    def unpack_bundle(original: Any, bundle: Any) -> Any:
        from torch._inductor.runtime.runtime_utils import triton_hash_to_path_key

        entries = {kernel.kernel_hash for kernel in bundle.kernel_artifacts}
        for tuner in bundle.static_autotuners:
            results = tuner.kernel.compile_results
            entries.update(triton_hash_to_path_key(result.kernel.hash) for result in results)
        for entry in entries:
            if not triton.cache.restore(entry):
                triton.cache.fetch(entry)
        return original(bundle)


def _keep_first(path: str, text: str) -> None:
    """Ranks that time one kernel all go by the same figure."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=cache.folder, suffix=".tmp") as draft:
        draft.write(text)
        draft.flush()
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)


def keep_timings(module: Any) -> None:
    """Inductor keeps a kernel's best config, but on a warm cache may still time others against it.

    With the recorded timings it comes to the recorded choice, and runs no kernel to get there.
    """
    if not cache.folder:
        return
    tuners = module.CachingAutotuner

    @wraps(tuners, "bench")
    def time_config(original: Any, tuner: Any, launcher: Any, *more: Any, **named: Any) -> Any:
        # Its subclasses time kernels for a report.
        if type(tuner) is not tuners or not tuner.filename:
            return original(tuner, launcher, *more, **named)

        entry = "timings/" + os.path.basename(tuner.filename).removesuffix(".py")
        config = hashlib.sha256(str(launcher.config).encode()).hexdigest()[:32]
        path = os.path.join(cache.folder, entry, config)
        cache.restore(entry)
        if not os.path.exists(path):
            cache.refuse_if_strict(f"tuning of {tuner.inductor_meta.get('kernel_name')}")
            _keep_first(path, str(float(original(tuner, launcher, *more, **named))))
        with open(path) as file:
            return float(file.read())

    @wraps(tuners, "_dynamic_scale_rblock")
    def add_smaller_blocks(original: Any, tuner: Any) -> None:
        # From the best config, it would go on to one that the recording never compiled.
        best = (tuner.autotune_cache_info or {}).get("best_config")
        configs = [module.triton_config_to_hashable(each.config) for each in tuner.compile_results]
        if configs != [best]:
            original(tuner)


def join_workers(module: Any) -> None:
    """Its workers get `sys.path` for their PYTHONPATH, and that has lost our `sitecustomize`."""

    @wraps(module.SubprocPool, "__init__")
    def start_workers(original: Any, *arguments: Any, **keywords: Any) -> None:
        hook = os.path.join(SESSION, "kernelpack-python")
        sys.path.insert(0, hook)
        try:
            original(*arguments, **keywords)
        finally:
            sys.path.remove(hook)


def choose_tools(module: Any) -> None:
    _avoid_placeholder(module)
    if cache.folder:
        _settle_ptxas(module)


def _settle_ptxas(module: Any) -> None:
    """Triton's keys have the version of the first ptxas that it finds in a process.

    That is PyTorch's in a worker, and may be Triton's own in the main process. Which of them
    compiles a kernel changes from run to run, so both must use PyTorch's from the start.
    """
    module._set_triton_ptxas_path()
    if backend := sys.modules.get("triton.backends.nvidia.compiler"):
        backend.get_ptxas_version.cache_clear()


def _avoid_placeholder(module: Any) -> None:
    """It gives Triton the libdevice of CUDA_HOME, which is real only if the pack has one."""
    name = "_set_triton_libdevice_path_impl"
    is_placeholder = os.path.islink(os.path.join(SESSION, "toolkit/nvvm"))
    if is_placeholder and hasattr(module, name) and "TRITON_LIBDEVICE_PATH" not in os.environ:
        setattr(module, name, lambda: None)


def rebuild_extensions(module: Any) -> None:
    """Ninja would find nothing to do in a `build_directory` of an earlier run."""
    if IS_REPLAY:
        return

    @wraps(module, "_run_ninja_build")
    def build(original: Any, build_directory: str, *arguments: Any, **keywords: Any) -> Any:
        with contextlib.suppress(FileNotFoundError):
            os.remove(os.path.join(build_directory, ".ninja_log"))
        return original(build_directory, *arguments, **keywords)
