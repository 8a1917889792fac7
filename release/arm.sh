#!/usr/bin/env bash
# `make arm`: builds a wheel for 64-bit ARM Linux, and tests it under qemu.
source release/emulated.sh
need aarch64-linux-gnu-g++ g++-aarch64-linux-gnu
need qemu-aarch64 qemu-user

provide linux-aarch64 python "${cpython[@]}"
CXX=aarch64-linux-gnu-g++ build_wheel linux-aarch64 ".cpython-${version/./}-aarch64-linux-gnu.so" \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DPYBIND11_USE_CROSSCOMPILING=ON \
  -DPython_INCLUDE_DIR="$work/python/include/python$version"

# Python takes this script for its own program, so the `cldrf` command and other child processes are emulated too.
script=$work/python/bin/emulated
cat >"$script" <<END
#!/bin/sh
exec qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -0 "$script" "$work/python/bin/python$version" "\$@"
END
chmod +x "$script"
emulated() { "$script" "$@"; }

install_wheel aarch64-manylinux_2_28 "lib/python$version/site-packages"
check tests/kernels tests/fit/test_summary.py
