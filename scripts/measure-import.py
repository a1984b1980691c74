"""Shows how the time and memory of `toolroute import --all` grow with a specification.

Usage: measure-import.py TOOLROUTE OPENAPI_JSON

The specification is repeated, under new names, up to each size.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def repeated(specification: Path, megabytes: float) -> str:
    source = json.loads(specification.read_text(encoding="utf-8"))
    text = json.dumps(source, separators=(",", ":"))
    paths: dict[str, object] = {}
    components: dict[str, dict[str, object]] = {}
    for copy in range(int(megabytes * 1e6 / len(text)) + 1):
        renamed = text.replace('"operationId":"', f'"operationId":"v{copy}_')
        for kind in source["components"]:
            renamed = renamed.replace(
                f"#/components/{kind}/", f"#/components/{kind}/V{copy}"
            )
        own = json.loads(renamed)
        paths |= {f"/v{copy}{path}": item for path, item in own["paths"].items()}
        for kind, entries in own["components"].items():
            components.setdefault(kind, {}).update(
                {f"V{copy}{name}": entry for name, entry in entries.items()}
            )
    return json.dumps(
        source | {"paths": paths, "components": components}, separators=(",", ":")
    )


def main(program: str, specification: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for megabytes in (2.5, 5, 10):
            file = Path(folder, "openapi.json")
            # In a child, because a process starts with its parent's peak of memory.
            if os.fork() == 0:
                file.write_text(
                    repeated(Path(specification), megabytes), encoding="utf-8"
                )
                os._exit(0)
            os.wait()
            start = time.monotonic()
            command = [program, "import", str(file), "--all"]
            child = subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(child.pid, 0)
            if status != 0:
                sys.exit("the import failed")
            print(
                f"{file.stat().st_size / 1e6:4.1f} MB: {time.monotonic() - start:.2f} s, "
                f"{usage.ru_utime + usage.ru_stime:.2f} s of CPU, {usage.ru_maxrss / 1024:.0f} MiB"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
