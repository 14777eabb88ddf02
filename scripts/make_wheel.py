#!/usr/bin/env python3
"""Packs an installation of cushrink as a wheel, which pip unpacks into an environment's own bin, lib and share."""

import argparse
import base64
import hashlib
import platform
import zipfile
from pathlib import Path

SUMMARY = "Shrinks a CUDA program whose debug and release builds differ, and names the fault"


def installed_files(prefix: Path) -> list[Path]:
    """A wheel holds no links, so a library goes in under the name of the link by which it is loaded."""
    files = sorted(path for path in prefix.rglob("*") if path.is_file())
    linked = {path.resolve() for path in files if path.is_symlink()}
    return [path for path in files if path.is_symlink() or path.resolve() not in linked]


def make_wheel(prefix: Path, version: str, folder: Path) -> Path:
    name = f"cushrink-{version}"
    tag = f"py3-none-linux_{platform.machine()}"
    wheel = folder / f"{name}-{tag}.whl"
    record = []
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(member: str, data: bytes, mode: int = 0o100644) -> None:
            entry = zipfile.ZipInfo(member)
            entry.external_attr = mode << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            record.append(f"{member},sha256={digest},{len(data)}\n")

        for path in installed_files(prefix):
            place = path.relative_to(prefix)
            scheme = f"scripts/{place.name}" if place.parts[0] == "bin" else f"data/{place}"
            add(f"{name}.data/{scheme}", path.read_bytes(), path.stat().st_mode)
        metadata = f"Metadata-Version: 2.1\nName: cushrink\nVersion: {version}\nSummary: {SUMMARY}\nLicense: MIT\n"
        add(f"{name}.dist-info/METADATA", metadata.encode())
        add(f"{name}.dist-info/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode())
        add(f"{name}.dist-info/RECORD", "".join([*record, f"{name}.dist-info/RECORD,,\n"]).encode())
    return wheel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="what `cmake --install` wrote")
    parser.add_argument("version")
    parser.add_argument("folder", type=Path, help="where the wheel goes")
    arguments = parser.parse_args()
    print(make_wheel(arguments.prefix, arguments.version, arguments.folder))


if __name__ == "__main__":
    main()
