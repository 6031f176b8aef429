# `make demo` and `make test` do everything that a fresh Debian machine needs first.

PYTHON ?= $(shell command -v python$(file <.python-version) || echo python3)
BUILD ?= build/dev
SANITIZED ?= build/sanitize
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

CMAKE_OPTIONS = -G Ninja -DAGMEN_PYTHON=ON -DAGMEN_TESTS=ON -DAGMEN_BENCHMARKS=ON \
	-DPython_EXECUTABLE=$(BIN)/python
CXX_FILES = $(shell find kernel python/bindings tests bench -name '*.cc' -o -name '*.h')

FUZZ_SECONDS ?= 600
TEST_DATA = $(or $(AGMEN_TEST_DATA),../shared/data)
CORPUS = build/$@/corpus
FUZZ_OPTIONS = -max_total_time=$(FUZZ_SECONDS) -timeout=20 -artifact_prefix=build/$@/

.PHONY: demo test lint format bench sanitize sanitized same-hashes fuzz fuzz-mission fuzz-map \
	fuzz-snapshot wheel module packages clang sb3 clean

demo: module
	agmen demo

test: module .venv/test.stamp
	cmake --build $(BUILD) --target kernel_tests
	ctest --test-dir $(BUILD) --output-on-failure --parallel 2
	cmake --install $(BUILD) --prefix build/installed >/dev/null
	cmake -S examples/cpp -B build/example -G Ninja -DCMAKE_PREFIX_PATH=$(CURDIR)/build/installed
	cmake --build build/example
	build/example/example
	pytest --numprocesses 2

lint: module .venv/test.stamp .venv/lint.stamp
	ruff check
	ruff format --check
	mypy
	scripts/check_stubs.py
	clang-format --dry-run --Werror $(CXX_FILES) examples/cpp/*.cc
	scripts/check_layers.py
	@# clang-tidy cannot read another compiler's precompiled headers.
	cmake -S . -B build/lint $(CMAKE_OPTIONS) -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON >/dev/null
	printf '%s\n' $(filter %.cc,$(CXX_FILES)) | xargs -n 4 -P "$$(nproc)" clang-tidy --quiet -p build/lint
	clang-tidy --quiet examples/cpp/*.cc -- -std=c++20 -Ikernel/include -isystem /usr/include/eigen3

format: .venv/lint.stamp
	ruff check --fix-only
	ruff format
	clang-format -i $(CXX_FILES)

bench: module
	cmake --build $(BUILD) --target benchmarks

# The C++ tests again, built by Clang with AddressSanitizer and UBSan.
sanitize: sanitized
	ctest --test-dir $(SANITIZED) --output-on-failure --parallel 2

sanitized: .venv/base.stamp clang
	cmake -S . -B $(SANITIZED) -G Ninja -DCMAKE_CXX_COMPILER=clang++ -DAGMEN_TESTS=ON -DAGMEN_SANITIZE=ON \
		'-DAGMEN_SIMD_TARGETS=HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR'
	cmake --build $(SANITIZED)

# The default compiler's optimised build and Clang's must give the same bits.
same-hashes: $(BUILD)/build.ninja sanitized
	cmake --build $(BUILD) --target state_hashes
	$(BUILD)/tests/scenes/state_hashes >$(BUILD)/hashes.txt
	$(SANITIZED)/tests/scenes/state_hashes >$(SANITIZED)/hashes.txt
	diff $(BUILD)/hashes.txt $(SANITIZED)/hashes.txt

fuzz: fuzz-mission fuzz-map fuzz-snapshot

fuzz-mission: sanitized
	mkdir -p $(CORPUS)
	cp data/*.mis $(CORPUS)
	$(SANITIZED)/tests/fuzz/mission_fuzzer $(FUZZ_OPTIONS) -max_len=8192 $(CORPUS) $(wildcard $(TEST_DATA)/il2)

fuzz-map: module .venv/fuzz.stamp
	mkdir -p $(CORPUS)
	python tests/fuzz/write_map_seeds.py $(CORPUS)
	python tests/fuzz/map_fuzzer.py $(FUZZ_OPTIONS) -max_len=4096 $(CORPUS) $(wildcard $(TEST_DATA)/movingai)

fuzz-snapshot: sanitized
	mkdir -p $(CORPUS)
	$(SANITIZED)/tests/scenes/state_hashes $(CORPUS)
	$(SANITIZED)/tests/fuzz/snapshot_fuzzer $(FUZZ_OPTIONS) $(CORPUS)

wheel: .venv/wheel.stamp
	rm -rf dist build/wheel
	python -m build --outdir build/wheel
	auditwheel repair --wheel-dir dist build/wheel/*.whl
	cp build/wheel/*.tar.gz dist

module: $(BUILD)/build.ninja .venv/base.stamp
	cmake --build $(BUILD) --target _core

$(BUILD)/build.ninja: | .venv/base.stamp
	cmake -S . -B $(BUILD) $(CMAKE_OPTIONS)

packages:
	@scripts/install_packages.sh g++ libtbb-dev libhwy-dev libeigen3-dev libgtest-dev libbenchmark-dev \
		$$($(PYTHON) -c 'import ensurepip, os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' \
			2>/dev/null || echo python3-venv python3-dev)

clang:
	@scripts/install_packages.sh clang libclang-rt-dev

# With Stable-Baselines3 installed, `make test` also tests its adapter and runs the PPO notebook.
sb3: .venv/sb3.stamp

# The package is installed in place, without its extension: CMake builds that into python/agmen.
.venv/base.stamp: pyproject.toml | packages
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	$(BIN)/pip install --quiet --no-compile --group build --editable . --config-settings wheel.cmake=false
	touch $@

.venv/%.stamp: .venv/base.stamp
	$(BIN)/pip install --quiet --no-compile --group $*
	touch $@

clean:
	rm -rf build dist python/agmen/_core.*
