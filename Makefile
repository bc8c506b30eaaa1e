# Each target sets up what it needs from Python 3.11+ and a Rust toolchain.
PYTHON ?= python3
# The folder of another `cargo` and `rustc` for WebAssembly, if the usual ones cannot get the target.
WASM_TOOLS ?=

BARE := .venv-demo/bin
FULL := .venv/bin
OLDEST := target/floors/bin
WHEELS := target/wheel
PAGES := python/sternhalma/_web
SOURCES := pyproject.toml Cargo.toml Cargo.lock \
	$(shell find python rust -not -path '*__pycache__*' -not -name '*.so')
LOOSE_RUST := benches/mailbox.rs $(wildcard fuzz/targets/*.rs)
WASM := wasm32-unknown-unknown
WASM_PATH := $(if $(WASM_TOOLS),PATH="$(abspath $(WASM_TOOLS)):$$PATH")
WASM_CARGO := $(WASM_PATH) CARGO_PROFILE_DEV_DEBUG=0 cargo
WASM_STD := $(wildcard $(shell $(WASM_PATH) rustc --print target-libdir --target $(WASM)))
# Where AVX-512 is the default, AVX2 needs runs of its own.
HAS_AVX512 = $(filter avx512,$(shell $(FULL)/python -c 'import sternhalma; print(sternhalma.kernel())'))
NOT_WEB := --exclude sternhalma-wasm --exclude sternhalma-bindgen
RUST_TESTS := cargo test --locked --workspace --exclude sternhalma-bindings $(NOT_WEB) --all-features
# Between them, these tests use all that we ask of our dependencies.
FLOOR_TESTS := datasets envs widget \
	$(patsubst %,commands/test_%.py,analyze play positions streams) \
	$(patsubst %,records/test_%.py,commands encodings real_files) \
	$(patsubst %,simulation/test_%.py,batch batch_methods callables encoding) \
	$(patsubst %,server/test_%.py,app limits samples sockets stateless storage)
# In the order of their paths, the slow browser tests come first and leave no worker idle at the end.
PARALLEL := -n logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo web test build-tests floors lint lint-web bench clean

demo: $(BARE)/.installed
	$(BARE)/sternhalma show
	$(BARE)/sternhalma perft 7

# This needs `rustup target add wasm32-unknown-unknown`, and no Python.
web:
	$(WASM_CARGO) build --locked --release --target $(WASM) -p sternhalma-wasm --target-dir target/wasm
	rm -rf target/web
	cp -R web target/web
	cp LICENSE target/web
	$(WASM_CARGO) run --locked -p sternhalma-bindgen --target-dir target/wasm -- \
		target/wasm/$(WASM)/release/sternhalma_wasm.wasm target/web
	printf 'export default "%s";\n' "$$(base64 < target/web/sternhalma_bg.wasm | tr -d '\n')" \
		> target/web/bundled-wasm.js
	cp -R $(addprefix $(PAGES)/,sternhalma-* icon.svg board client page styles table) target/web
	sed 's|static/app|local/app|; s|static/||' $(PAGES)/index.html > target/web/index.html

# Without the WebAssembly target, pytest lists the tests that it skips for want of `make web`.
test: $(FULL)/.installed $(if $(WASM_STD),web)
	$(RUST_TESTS)
	STERNHALMA_KERNEL=portable $(FULL)/pytest -q -n logical --maxprocesses 4 tests/rules
	$(if $(HAS_AVX512),STERNHALMA_KERNEL=avx2 $(FULL)/pytest -q tests/rules/test_vectors.py)
	$(FULL)/pytest -q $(PARALLEL)

build-tests:
	$(RUST_TESTS) --no-run

# Only our own requirements are lowered. The rest are the newest versions that agree with them.
floors: $(FULL)/.installed
	$(FULL)/uv venv -q --clear --python $(FULL)/python target/floors
	$(FULL)/uv pip compile -q --python $(OLDEST)/python pyproject.toml --all-extras --no-deps \
		--resolution lowest-direct --no-strip-extras --no-header --no-annotate > target/floors/versions.txt
	cat target/floors/versions.txt
	$(FULL)/uv pip install -q --python $(OLDEST)/python -r target/floors/versions.txt --group test \
		$(WHEELS)/*.whl
	$(OLDEST)/pytest -q $(PARALLEL) $(addprefix tests/,$(FLOOR_TESTS))

# Clippy links nothing, so it is spared the build of libFuzzer.
lint: $(FULL)/.installed
	cargo fmt --all --check
	rustfmt --edition 2024 --check $(LOOSE_RUST)
	PYO3_PYTHON=$(abspath $(FULL)/python) \
		cargo clippy --locked --workspace $(NOT_WEB) --all-targets --all-features -- -D warnings
	CUSTOM_LIBFUZZER_PATH=target/libunused.a \
		cargo clippy --manifest-path fuzz/Cargo.toml --target-dir $(or $(CARGO_TARGET_DIR),target) -- -D warnings
	PYO3_PYTHON=$(abspath $(FULL)/python) RUSTDOCFLAGS='-D warnings' \
		cargo doc --locked --workspace $(NOT_WEB) --no-deps --all-features --document-private-items
	RUSTDOCFLAGS='-D warnings' cargo doc --locked -p sternhalma-core --no-deps
	clippy-driver --edition 2024 -D warnings --emit metadata --out-dir target benches/mailbox.rs
	$(FULL)/ruff check
	$(FULL)/ruff format --check
	$(FULL)/lint-imports --no-cache --no-logo
	$(FULL)/mypy
	$(FULL)/python -m mypy.stubtest sternhalma._native --allowlist .ci/stubtest-allowlist

# The tool is checked against the dependencies that `make web` has compiled already.
lint-web: web
	$(WASM_CARGO) clippy --locked --release --target $(WASM) -p sternhalma-wasm \
		--target-dir target/wasm -- -D warnings
	$(WASM_PATH) clippy-driver --edition 2024 -D warnings --emit metadata --out-dir target/wasm \
		-L target/wasm/debug/deps --extern wasm_bindgen_cli_support rust/wasm/bindgen/main.rs

bench: $(FULL)/.installed $(if $(WASM_STD),web)
	$(FULL)/pytest -q benches --benchmark-quiet --figures target/figures.json
	$(if $(HAS_AVX512),STERNHALMA_KERNEL=avx2 $(FULL)/pytest -q benches/bench_simulation.py \
		--benchmark-quiet -k 'test_playouts or test_batch')
	cargo bench --locked -p sternhalma-kernel-bench
	$(FULL)/python benches/chart.py target/figures.json docs/images/speed.svg

clean:
	rm -rf target .venv .venv-demo

.venv/bin/pip .venv-demo/bin/pip:
	$(PYTHON) -m venv $(@:/bin/pip=)

$(WHEELS)/.built: $(SOURCES) | $(BARE)/pip
	rm -rf $(WHEELS)
	$(BARE)/pip wheel --no-deps --wheel-dir $(WHEELS) .
	touch $@

# The version stays the same between builds, so the old wheel has to go first.
$(BARE)/.installed: $(WHEELS)/.built
	$(BARE)/pip uninstall -qqy sternhalma
	$(BARE)/pip install -q $(WHEELS)/*.whl
	touch $@

$(FULL)/.installed: $(WHEELS)/.built | $(FULL)/pip
	$(FULL)/pip uninstall -qqy sternhalma
	$(FULL)/pip install -q 'pip>=25.1' uv
	$(FULL)/pip install -q --no-compile \
		"$$(echo $(WHEELS)/*.whl)[cluster,data,postgres,rl,server,widget]" \
		--group test --group notebook --group bench --group lint
	touch $@
