"""Check that Qt can open a window on Linux, where it would otherwise abort without naming the cause."""

import ctypes
import os
import sys

# library -> its package on Debian and Ubuntu
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def platform() -> str | None:
    """The Qt platform that will be used, or None where there is no display."""
    if named := os.environ.get("QT_QPA_PLATFORM"):
        return named
    if sys.platform != "linux":
        return sys.platform
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    return "xcb" if os.environ.get("DISPLAY") else None


def problem() -> str | None:
    """One line on why no window can open, or None."""
    if platform() is None:
        return "There is no display. Run this on a desktop, or use the `faceprior` command."
    if sys.platform != "linux":
        return None
    needed = _ALWAYS | (_FOR_X11 if platform() == "xcb" else {})
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        return (
            f"Qt needs system libraries that are missing. Install them: sudo apt install {' '.join(missing)}"
        )
    return None


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
