# A thin layer over the CMake preset. `demo`, `test`, `lint`, `bench` and `wheel` install what they lack.

PYTHON := .venv/bin/python
RELEASE_PYTHON := build-wheel/tools/bin/python
# These need PyTorch or JAX, which have an environment of their own.
FRAMEWORK_TESTS := tests/python/operators tests/python/test_torch.py \
  'tests/python/test_guides.py::test_a_guide_runs[operators-torch]'
JOBS ?= $(shell nproc)

.PHONY: arm build demo test test-arm test-gpu test-toolkits wheel test-wheel
.PHONY: lint format bench sanitize fuzz clean

build:
	cmake --preset default
	cmake --build --preset default

# A cross-build for 64-bit Arm, in build-arm. The packs that it embeds are built by this machine.
arm:
	scripts/setup build
	scripts/fetch-arm-root llvm
	cmake --preset default
	cmake --build --preset default --target kernelpack_cli kernelpack_cpu_compiler
	cmake --preset arm
	cmake --build build-arm

demo:
	scripts/setup build
	cmake --preset default
	cmake --build --preset default --target galaxy
	build/examples/galaxy/galaxy build/examples/galaxy/galaxy.kpk build/galaxy.bmp

# PyTorch is downloaded while the project builds.
test:
	scripts/setup build test
	scripts/setup frameworks & $(MAKE) build; built=$$?; wait $$! && exit $$built
	scripts/build-arm-tests
	ctest --preset default --parallel $(JOBS)
	$(PYTHON) -m pytest --numprocesses $(JOBS) $(addprefix --ignore=,$(FRAMEWORK_TESTS))
	.venv/frameworks/bin/python -m pytest --numprocesses $(JOBS) $(FRAMEWORK_TESTS)
	scripts/test-toolkits newest

# All of tests/arm, under qemu-user. `test` runs a few.
test-arm:
	scripts/setup build test arm
	$(MAKE) build
	scripts/build-arm-tests all
	KERNELPACK_ARM_TESTS=all $(PYTHON) -m pytest --numprocesses $(JOBS) tests/arm

# A skip is a failure here. It installs PyTorch, JAX and PyCUDA, which take gigabytes.
test-gpu:
	scripts/test-gpu --look
	scripts/setup build test gpu
	$(MAKE) build
	scripts/test-gpu

# Downloads a gigabyte or so for each minor version of CUDA.
test-toolkits:
	scripts/setup build test
	$(MAKE) build
	scripts/test-toolkits all

# Portable wheels and an archive, in dist/. Its compiler and libraries come from conda-forge.
wheel:
	scripts/setup wheel
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(RELEASE_PYTHON) release/make.py

# Builds the whole project three times, so it is not part of `test`. Run it as root.
test-wheel: wheel
	scripts/setup build test test-wheel
	$(RELEASE_PYTHON) -m pytest tests/wheel

lint:
	scripts/setup build test lint
	scripts/lint

format:
	scripts/lint --fix

bench:
	scripts/setup build test frameworks
	$(MAKE) build
	cmake --build --preset default --target benchmarks
	$(PYTHON) benchmarks/run.py $(ONLY)

sanitize:
	scripts/setup build test sanitize
	$(MAKE) build
	scripts/sanitize asan
	scripts/sanitize tsan

fuzz:
	scripts/setup build sanitize
	$(MAKE) build
	scripts/sanitize fuzz

clean:
	rm -rf build build-arm build-arm-test build-asan build-lint build-tsan build-wheel
