"""`livecheck`: checks that a real model follows the paradigms' formats, in the CLI or in Pi."""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from think_different.config.options import Options
from think_different.hosts.livecheck.checks import select_checks
from think_different.hosts.livecheck.sessions import CliHost, PiHost
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import livecheck as words
from think_different.runs import storage
from think_different.session import listings
from think_different.text import shorten
from think_different.workspace.outputs import OutputFile


def run(
    names: Sequence[str], host_name: str, options: Options, folder: Path | None, as_json: bool
) -> int:
    host_class = PiHost if host_name == "pi" else CliHost
    checks, language = select_checks(names, host_class.has_tool), options.language
    host = host_class(options)
    folder = folder or storage.folder("livecheck") / storage.new_id()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    files = [
        OutputFile(folder / f"{c.name.replace(':', '-')}.jsonl", _is_transcript) for c in checks
    ]
    rows, table = [], []
    for number, (check, transcript) in enumerate(zip(checks, files, strict=True), 1):
        print(f"[{number}/{len(checks)}] {check.name}", file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory() as home:
            observed = host.run_check(check, Path(home), transcript)
        fault = check.judge(observed)
        degraded = check.kind == "contract" and observed.markers.status == "degraded"
        detail = fault or (words.DEGRADED if degraded else None)
        rows.append(
            {
                "check": check.name,
                "kind": check.kind,
                "passed": fault is None,
                "markers": {"status": observed.markers.status, "missing": observed.markers.missing},
                "detail": detail and detail[language],
                "transcript": str(transcript.path),
            }
        )
        verdict = words.FAIL if fault else words.PASS
        note = shorten(detail[language], 200) if detail else ""
        table.append((check.name, words.KINDS[check.kind][language], verdict[language], note))
    passed = sum(row["passed"] is True for row in rows)
    if as_json:
        print_json({"host": host_name, "model": options.model, "checks": rows})
    else:
        summary = words.SUMMARY.format(passed=passed, total=len(rows), folder=folder)
        print_text(f"{listings.columns(table)}\n\n{summary[language]}")
    return int(passed < len(rows))


def _is_transcript(data: bytes) -> bool:
    """Whether a file opens with an event of ours or of Pi's."""
    first = json.loads(data.partition(b"\n")[0])
    return first["type"] in ("notice", "thinking", "text", "step", "error", "result", "session")
