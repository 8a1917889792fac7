#!/usr/bin/env bash
# `make windows`: builds a wheel with MinGW-w64, and tests it under Wine.
source release/emulated.sh
need wine "wine wine64"

provide linux-64 mingw gxx_impl_win-64
provide win-64 python "${cpython[@]}"
CXX=$work/mingw/bin/x86_64-w64-mingw32-g++ build_wheel win-amd64 ".cp${version/./}-win_amd64.pyd" \
  -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 -DPYBIND11_USE_CROSSCOMPILING=ON \
  -DPython_INCLUDE_DIR="$work/python/include" -DPython_LIBRARY="$work/python/libs/python${version/./}.lib"

# Wine 8 lacks parts of Windows' C runtime and of WMI. So Python keeps its own runtime, and goes without the second.
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml=" WINEPATH=$work/python/Library/bin
export MPLBACKEND=agg # there is no screen
[[ -e $WINEPREFIX ]] || wine winecfg -v win10
rm -f "$work/python/DLLs/_wmi.pyd"
# Through pipes Python writes in the code page, as it does to a user's file.
emulated() { : | wine "$work/python/python.exe" "$@" 2>&1 | cat; }

install_wheel x86_64-pc-windows-msvc Lib/site-packages
check tests/kernels tests/fit/test_summary.py release/test_windows.py
