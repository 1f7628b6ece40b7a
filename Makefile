# Each target hands its work to Cargo or to a script. This file works with macOS's make 3.81.

.PHONY: build demo test check test-long lint bench header cross install uninstall dist

build:
	cargo build --release

demo: build
	examples/demo.sh

test:
	ci/provide tests
	cargo test

# The tests that need no driver, no network and no root, for those who package clmux.
check:
	cargo test --offline --locked --test suite -- header:: calls:: devices:: direct:: dispatch:: layers::

test-long:
	ci/long.sh

lint:
	ci/lint.sh

bench:
	ci/provide benches
	cargo bench --bench loaders -- $(PEERS)
	cargo bench --bench trace -- $(INTERCEPT_LAYER)

header:
	CLMUX_WRITE_HEADER=1 cargo test --test suite header::

cross:
	cargo xtask cross $(TARGET)

# These two take PREFIX (/usr/local), LIBDIR (PREFIX/lib), DESTDIR and the others in docs/installing.md.
# They name bash, since Termux has no /usr/bin/env.
install:
	bash packaging/install.sh

uninstall:
	bash packaging/uninstall.sh

dist:
	cargo xtask dist $(TARGET)
