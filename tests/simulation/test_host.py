import subprocess
import sys

import pytest

from eigencheck.simulation import host

MIB = 2**20


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce these limits")
@pytest.mark.parametrize(("limit", "used"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_a_ulimit_counts_what_the_process_already_holds(limit, used):
    script = f"""
import resource, psutil
from eigencheck.simulation.host import free_memory
cap = psutil.Process().memory_info().{used} + {100 * MIB}
resource.setrlimit(resource.{limit}, (cap, cap))
print(free_memory())
"""
    free = int(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert 90 * MIB < free <= 100 * MIB


@pytest.mark.parametrize(
    ("membership", "folder", "names", "unlimited"),
    [
        ("0::/job/step", "job", ("memory.max", "memory.current", "inactive_file"), "max"),
        (
            "5:cpu:/other\n4:memory:/job/step\n0::/",
            "memory/job",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
            2**63,
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_the_limit_of_a_group_above_ours(tmp_path, monkeypatch, membership, folder, names, unlimited):
    limit_file, use_file, cache = names
    for group, limit in (tmp_path / folder, 50 * MIB), (tmp_path / folder / "step", unlimited):
        group.mkdir(parents=True)
        (group / limit_file).write_text(f"{limit}\n")
        (group / use_file).write_text(f"{30 * MIB}\n")
        (group / "memory.stat").write_text(f"anon {20 * MIB}\n{cache} {10 * MIB}\n")
    (tmp_path / "membership").write_text(membership)
    monkeypatch.setattr(host, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(host, "CGROUPS", tmp_path)
    assert host.free_memory() == 30 * MIB
