# Thin on purpose: Cargo builds, and the scripts do the rest. Works with macOS's make 3.81.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
export PREFIX LIBDIR DESTDIR FORCE

.PHONY: build demo test test-long lint bench header cross install uninstall dist

build:
	cargo build --release

demo: build
	examples/demo.sh

test:
	ci/provide tests
	cargo test

test-long:
	ci/long.sh

lint:
	ci/lint.sh

bench:
	ci/provide benches
	cargo bench --bench loaders -- $(PEERS)

header:
	CLMUX_WRITE_HEADER=1 cargo test --test suite header::

cross:
	ci/cross.sh "$(TARGET)"

install:
	packaging/install.sh

uninstall:
	packaging/uninstall.sh

dist:
	packaging/dist.sh
