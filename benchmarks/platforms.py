"""Shows that every platform and Python that the README names installs from wheels alone.

pip judges markers by the machine that it runs on, whatever `--platform` says, so they are judged here.
"""

import subprocess
import sys
import tempfile
import tomllib
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement

PYTHONS = ("3.11.5", "3.12", "3.13")
PLATFORMS = {  # its tags, then sys_platform, platform_machine and platform_release
    "Windows": (["win_amd64"], "win32", "AMD64", "11"),
    "macOS 13, Intel": (["macosx_13_0_x86_64"], "darwin", "x86_64", "22.6.0"),
    "macOS 13, Apple silicon": (["macosx_13_0_arm64"], "darwin", "arm64", "22.6.0"),
    "macOS 26, Apple silicon": (["macosx_26_0_arm64"], "darwin", "arm64", "25.0.0"),
    **{
        f"Linux, {machine}": (
            [
                f"manylinux2014_{machine}",
                *(f"manylinux_2_{glibc}_{machine}" for glibc in range(17, newest + 1)),
            ],
            *("linux", machine, "6.8.0-45-generic"),
        )
        for machine, newest in (("x86_64", 35), ("aarch64", 39))  # glibc 2.x, as PySide6's wheels need
    },
}


def requirements(environment: dict[str, str]) -> list[str]:
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    declared = map(Requirement, project["dependencies"])
    return [f"{r.name}{r.specifier}" for r in declared if not r.marker or r.marker.evaluate(environment)]


def main() -> None:
    failed = False
    with tempfile.TemporaryDirectory() as wheels:
        for (name, (tags, *facts)), python in product(PLATFORMS.items(), PYTHONS):
            wanted = requirements(
                dict(zip(("sys_platform", "platform_machine", "platform_release"), facts, strict=True))
            )
            options = [
                "--only-binary=:all:",
                f"--python-version={python}",
                *(f"--platform={tag}" for tag in tags),
            ]
            command = [
                sys.executable,
                "-m",
                "pip",
                "download",
                "--quiet",
                f"--dest={wheels}",
                *options,
                *wanted,
            ]
            pip = subprocess.run(command, capture_output=True, text=True, check=False)
            gpy = "with" if any(each.startswith("GPy") for each in wanted) else "without"
            outcome = pip.stderr.splitlines()[-1] if pip.returncode else f"resolves, {gpy} GPy"
            print(f"{name}, Python {python}: {outcome}", flush=True)
            failed |= bool(pip.returncode)
    sys.exit(failed)


if __name__ == "__main__":
    main()
