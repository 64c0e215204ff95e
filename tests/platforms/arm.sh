#!/usr/bin/env bash
# Makes FOLDER/python: Debian's ARM64 Python 3.11 under qemu, with this clone installed, but no torch.
# For x86-64 Debian 12, after `apt-get update`. It installs nothing outside the folder.
set -euo pipefail
bed=$(realpath --canonicalize-missing "$1")
root=$bed/root

if [ ! -f "$bed/python" ]; then
    mkdir -p "$bed"/apt/{lists,archives}/partial "$root"
    touch "$bed/apt/status"
    arm_apt() {
        apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1 \
            -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$bed/apt" \
            -o Dir::State::Lists="$bed/apt/lists" -o Dir::State::status="$bed/apt/status" "$@"
    }
    arm_apt update
    arm_apt install --yes --download-only --no-install-recommends python3.11 libstdc++6 libgomp1
    (cd "$bed/apt/archives" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download qemu-user-static)
    for package in "$bed"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
    "$PYTHON" -m pip install --quiet --upgrade --target "$bed/uv" uv

    # This script is also sys.executable, so that worker processes start under qemu too.
    cat > "$root/usr/bin/python" <<EOF
#!/bin/sh
# LLVM would read the host's processor from /proc/cpuinfo.
export NUMBA_CPU_NAME=generic NUMBA_CPU_FEATURES= PYTHONPATH="$bed/site"
exec "$root/usr/bin/qemu-aarch64-static" -L "$root" -cpu neoverse-n1 \\
    -0 "$root/usr/bin/python" "$root/usr/bin/python3.11" "\$@"
EOF
    chmod +x "$root/usr/bin/python"
    ln -s "$root/usr/bin/python" "$bed/python"
fi

printf '%s\n' torch onnx onnx-ir onnxruntime onnxscript tensorboard > "$bed/left-out.txt"
"$bed/uv/bin/uv" pip install --quiet --cache-dir "$bed/cache" --python "$PYTHON" --compile-bytecode \
    --python-platform aarch64-manylinux_2_36 --python-version 3.11 --excludes "$bed/left-out.txt" \
    --target "$bed/site" --constraints constraints.txt --reinstall-package shkobba .
