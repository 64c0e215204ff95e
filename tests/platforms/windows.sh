#!/usr/bin/env bash
# Makes FOLDER/python: a Windows Python under Wine, in a venv with this clone installed.
# For x86-64 Debian 12, with micromamba and:  apt-get install --no-install-recommends wine wine64 binutils
set -euo pipefail
shopt -s extglob
bed=$(realpath --canonicalize-missing "$1")
drive=$bed/wine/drive_c
venv="$drive/My Lab/venv"
conda() { micromamba create --quiet --yes --root-prefix "$bed/mamba" --channel conda-forge "$@"; }

mkdir -p "$bed"
cat > "$bed/python" <<EOF
#!/bin/bash
set -o pipefail
export WINEPREFIX="$bed/wine" WINEDEBUG=-all LC_ALL=C.UTF-8 WINEPATH='C:\\My Lab\\venv\\Scripts'
# Wine's C runtime lacks functions that numpy calls, so Microsoft's, from conda, comes first.
export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=;ucrtbase,vcomp140,vcruntime140,vcruntime140_1,msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait=n,b'
export KMP_AFFINITY=disabled # Or torch's OpenMP calls a function that Wine lacks.
wine 'C:\\My Lab\\venv\\Scripts\\python.exe' "\$@" < /dev/null 2>&1 | cat
EOF
chmod +x "$bed/python"

if [ ! -f "$venv/pyvenv.cfg" ]; then
    WINEPREFIX=$bed/wine WINEDLLOVERRIDES=mscoree,mshtml= wine winecfg -v win10 < /dev/null &> /dev/null
    # Extensions in Rust ask a library that Wine 8 lacks for random numbers. This one passes that on.
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$bed/random.def"
    ld -m i386pep --shared -e 0 -o "$drive/windows/system32/bcryptprimitives.dll" "$bed/random.def"

    conda --prefix "$bed/powershell" powershell
    conda --prefix "$drive/Python" --platform win-64 "python=${VERSION:-3.11}"
    rm -rf "$drive"/Python/{lib,bin,DLLs/_wmi.pyd} # Linux's layout, and a module that crashes Wine 8.
    "$PYTHON" -m pip install --quiet --target "$bed/uv" uv

    # A venv's python.exe is a launcher, between a parent and its child. `-m venv` fails in Wine 8.
    launchers=("$drive"/Python/Lib/venv/scripts/nt/@(python|venvlauncher).exe) # Renamed in 3.13.
    install -D "${launchers[-1]}" "$venv/Scripts/python.exe"
    echo 'home = C:\Python' > "$venv/pyvenv.cfg"
    echo 'include-system-site-packages = false' >> "$venv/pyvenv.cfg"
fi

# pip is slow under Wine, and outside it would follow Linux's markers. uv can follow Windows's.
"$bed/uv/bin/uv" pip install --quiet --cache-dir "$bed/cache" --python "$PYTHON" \
    --python-platform x86_64-pc-windows-msvc --python-version "${VERSION:-3.11}" \
    --target "$venv/Lib/site-packages" --constraints constraints.txt --reinstall-package shkobba . pytest
