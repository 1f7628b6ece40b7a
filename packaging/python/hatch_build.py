"""Puts the library and the command into the wheel.

They are built with Cargo, unless CLMUX_BUILT names a folder that has them. CLMUX_WHEEL_PLATFORM
then gives their platform tag.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def build_with_cargo(root: Path) -> Path:
    if not shutil.which("cargo"):
        raise RuntimeError("building clmux needs Rust (https://rustup.rs); a wheel doesn't")
    folder = root / os.environ.get("CARGO_TARGET_DIR", "target")
    command = ["cargo", "build", "--release", "--locked", "--target-dir", str(folder)]
    if sys.platform == "darwin":
        # An Intel Python on Apple silicon needs an Intel library, whatever Cargo's default is.
        target = platform.machine().replace("arm64", "aarch64") + "-apple-darwin"
        command += ["--target", target]
        folder /= target
    subprocess.run(command, cwd=root, check=True)
    return folder / "release"


class BinariesHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        given = os.environ.get("CLMUX_BUILT")
        built = Path(given).resolve() if given else build_with_cargo(Path(self.root))
        library = "libOpenCL.dylib" if (built / "libOpenCL.dylib").exists() else "libOpenCL.so"
        build_data["shared_scripts"][str(built / "clmux")] = "clmux"
        # The module and the command each get the library, since `pip install --target` parts them.
        build_data["force_include"][str(built / library)] = f"clmux/{library}"
        build_data["shared_data"][str(built / library)] = f"lib/clmux/{library}"
        if (licences := built / "THIRD-PARTY-LICENSES").exists():
            build_data["extra_metadata"][str(licences)] = licences.name

        build_data["pure_python"] = False
        if tag := os.environ.get("CLMUX_WHEEL_PLATFORM"):
            build_data["tag"] = f"py3-none-{tag}"
        else:
            build_data["infer_tag"] = True
