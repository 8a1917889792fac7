"""The default number of threads, on the files that Linux shows to containers and jobs."""

import os
import subprocess
import sys

import pytest

from cldrf.processors import available

V1 = "4:memory:/other\n3:cpu,cpuacct:/docker/abc\n2:cpuset:/other\n0::/\n"


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/\n", {"cpu.max": "200000 100000\n"}, 2),
        ("0::/\n", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/\n", {"cpu.max": "10000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "max 100000\n"}, 64),
        ("0::/\n", {"cpu.max": "9000000 100000\n"}, 64),
        ("0::/jobs/7\n", {"jobs/cpu.max": "400000 100000\n", "jobs/7/cpu.max": "max 100000\n"}, 4),
        ("0::/jobs/7\n", {"jobs/cpu.max": "400000 100000\n", "jobs/7/cpu.max": "100000 50000\n"}, 2),
        ("0::/jobs/7\n", {"jobs/8/cpu.max": "100000 100000\n"}, 64),
        (V1, {"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        (V1, {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        (V1, {"cpu/other/cpu.cfs_quota_us": "100000\n", "cpu/other/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_the_tightest_quota_around_the_process_limits_its_threads(tmp_path, monkeypatch, groups, files, expected):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    for name, text in ({"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{name}": files[name] for name in files}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert available(tmp_path) == expected


def test_a_system_without_control_groups_offers_all_its_processors(tmp_path):
    assert available(tmp_path) == os.process_cpu_count()


def test_a_process_pinned_to_one_processor_gets_one_thread_by_default():
    pin = f"import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])"
    code = f"{pin}; from cldrf.options import thread_count; print(thread_count(None))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1\n"
