"""Tensor maps, pinned and managed memory, and old drivers, from Python."""

import struct

MAPPED = """if True:
    def mapped(*, address=None, stream=None, kind=Array):
        array = kind(address or made_by(driver.cuMemAlloc_v2, c_size_t(16)), stream=stream)
        array.__cuda_array_interface__["shape"] = (4,)
        return kp.TensorMap(array, [4])
    copy = kp.Pack("gpu.kpk").kernel("copy", "cuda:0")
"""


def test_the_keywords_arrive(with_driver, packs):
    script = """if True:
        k = kp.Pack("gpu.kpk").kernel("k")
        k.launch(None, None, grid=4, block=128, cluster=2, programmatic=True, shared_carveout=25)
        print(text_of(driver.fake_last_launch))
        print(k.occupancy(512, cluster=(2, 2)), k.suggest_block(most_threads=256))"""
    launch, answers = with_driver(script, packs).split("; ")
    assert launch.endswith("cluster 2,1,1, early, carve-out 25")
    assert answers == "<Occupancy 100%, 128 active blocks> <BlockSuggestion block=256, grid=256>"


def test_a_map_is_ordered_and_kept_as_its_array_is(with_driver, packs):
    script = """
    one, other = (made_by(driver.cuStreamCreate, NON_BLOCKING) for _ in range(2))
    source, target = mapped(stream=one), mapped(stream=other, kind=Loud)
    print(one, other, bytes(source).hex(), bytes(target).hex())
    driver.fake_echo_trace()
    copy.launch(source, {"map": target}, grid=1, block=1, stream=one)
    print(text_of(driver.fake_last_arguments))
    del target
    print("dropped")
    on(one).synchronize()"""
    names, *events = with_driver(MAPPED + script, packs).split("; ")
    one, other, source, target = names.split()
    assert events == [
        f"{one} waits for {other}",
        f"launch on {one}",
        f"{source} {target}",
        "dropped",
        f"host waits for {one}",
        "array freed",
    ]


def test_a_map_is_refused_once_its_array_has_moved_or_on_another_gpu(with_driver, packs):
    script = """
    moved, elsewhere = mapped(), kp.Memory("cuda:1", 16)
    moved.array.__cuda_array_interface__["data"] = (allocate(), False)
    attempt(lambda: copy[1, 1](moved, [mapped()]))
    attempt(lambda: copy[1, 1](mapped(), [mapped(address=elsewhere.address)]))"""
    two_gpus = "driver.fake_add_gpu(90, True)\n" * 2
    moved, elsewhere = with_driver(two_gpus + MAPPED + script, packs).split("; ")
    assert "(from)" in moved and "moved or reshaped" in moved
    assert "(to.map)" in elsewhere and "must be on cuda:0" in elsewhere


def test_the_host_takes_turns_with_the_gpu_on_pinned_and_managed_memory(with_driver, packs):
    script = """if True:
        k = kp.Pack("all.kpk").kernel("k")
        k[1, 1](kp.Memory("cuda:0", 4), None)
        stream = made_by(driver.cuStreamCreate, NON_BLOCKING)
        for memory in kp.Memory.pinned("cuda:0", 4), kp.Memory.managed("cuda:0", 4):
            view = memory.host_view().cast("i")
            for argument, where in [
                (memory, {}),
                (view, {"device": "cuda"}),
                (view, {"device": "cuda", "stream": stream}),
                (memory, {"device": "cpu"}),
                (view, {}),
            ]:
                driver.fake_take_trace()
                k.launch(argument, None, grid=1, block=1, **where)
                print(text_of(driver.fake_take_trace).replace(str(stream), "own").replace(";", ","))
        print(text_of(driver.fake_last_arguments), memory.address)"""
    *traces, last = with_driver(script, packs).split("; ")
    assert traces == 2 * [
        "launch on 0",
        "launch on 0, host waits for 0",
        "launch on own",
        "host waits for context 1",
        "",
    ]
    first_argument, _, address = last.split()
    assert first_argument == struct.pack("P", int(address)).hex()


def test_an_array_that_is_only_partly_pinned_is_refused(with_driver, packs):
    script = """if True:
        pinned = kp.Memory.pinned("cuda:0", 4)
        longer = (ctypes.c_int * 2).from_address(pinned.address)
        attempt(lambda: kp.Pack("gpu.kpk").kernel("k", "cuda:0")[1, 1](longer, None))"""
    assert "is on cpu, and is neither pinned nor managed" in with_driver(script, packs)


def test_an_old_driver_runs_ordinary_launches_and_names_what_it_lacks(
    with_driver, packs, fake_library, tmp_path
):
    code = fake_library.read_bytes()
    for symbol in (b"cuLaunchKernelEx", b"cuTensorMapEncodeTiled"):
        code = code.replace(symbol, symbol.upper())
    (tmp_path / "libcuda.so.1").write_bytes(code)

    script = """
    k = kp.Pack("gpu.kpk").kernel("k")
    k.launch(None, None, grid=2, block=1, programmatic=True)
    print(text_of(driver.fake_last_launch))
    attempt(lambda: k.launch(None, None, grid=2, block=1, cluster=2))
    attempt(lambda: k.launch(None, None, grid=2, block=1, shared_carveout=50))
    attempt(mapped)"""
    old = "driver.fake_set_version(11070)\n" + MAPPED + script
    plain, cluster, carveout, tensor_map = with_driver(old, packs, tmp_path / "libcuda.so.1").split(
        "; "
    )
    assert plain.endswith("0 shared bytes")
    assert "with a cluster" in cluster and "CUDA 11.7, lacks cuLaunchKernelEx" in cluster
    assert "carve-out: that needs a driver for CUDA 12.5" in carveout
    assert "lacks cuTensorMapEncodeTiled" in tensor_map
