"""The commands bench speed, bench push and bench tick."""

import io
import json
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pytest

from bench_cases import HUMAN
from surefoot.cli import main
from surefoot.tools.bench import push
from surefoot.tools.bench.subject import Subject
from trial import needs


@pytest.fixture(scope="module")
def one_speed(tmp_path_factory):
    """The flags of a short benchmark, and its result on this machine."""
    folder = tmp_path_factory.mktemp("speed")
    (human := folder / "human.csv").write_text(HUMAN, encoding="utf-8")
    flags = f"speed reference --speed 0.4 --duration 3 --human {human} --out {folder} --json"
    with redirect_stdout(io.StringIO()) as output:
        assert main(["bench", *flags.split()]) == 0
    return flags, json.loads(output.getvalue())


def test_a_speed_that_is_held_counts(one_speed):
    _, result = one_speed
    (run,) = result["robots"]["reference"]["runs"]
    assert result["robots"]["reference"]["top_speed"] == pytest.approx(0.4, rel=0.1)
    assert 0.1 < run["speed_share"] < 1
    assert 1 < run["peak_load"] < 2
    assert 60 < np.argmax(run["angles"]["knee angle"]) < 90  # in swing
    assert Path(result["plot"]).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("seed", range(20))
def test_skipping_cases_finds_the_same_worst_with_fewer_pushes(monkeypatch, seed):
    (group,) = push.cases(["inward"], 8, 0.0, standing=False)
    strengths = dict(zip(group, np.random.default_rng(seed).uniform(0, 4, 8), strict=True))
    tried = []

    def survives(_, case, size):
        tried.append(case)
        return size < strengths[case]

    monkeypatch.setattr(push, "survives", survives)
    found = push.largest_pushes(None, group, 0.05)
    true = {case: min(each // 0.05 * 0.05, push.HARDEST) for case, each in strengths.items()}
    assert found == pytest.approx({case: true[case] for case in found})
    assert min(found.values()) == pytest.approx(min(true.values()))
    assert group[0] in found
    assert set(tried) == set(group)
    assert len(tried) < 5 * len(group)  # the least that bisecting each would take


@pytest.mark.parametrize("case", [push.Case("outward", 0.05), push.Case("back left")])
def test_a_small_push_is_survived_and_a_large_one_is_not(case):
    subject = Subject("reference")
    assert push.survives(subject, case, 0.15)
    assert not push.survives(subject, case, 3)


@pytest.mark.slow
def test_a_cluster_gives_the_same_results(bench, one_speed):
    needs("distributed")
    from distributed import LocalCluster

    flags, result = one_speed
    with LocalCluster(
        host="127.0.0.1",
        protocol="tcp://",
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        assert bench(f"{flags} --scheduler {cluster.scheduler_address}") == result


def test_the_tick_is_timed_without_peers(bench):
    result = bench("tick reference --no-peers --rounds 1 --duration 1 --json")["robots"][
        "reference"
    ]
    double, every, tick = (timing["ticks"] for timing in result["timings"].values())
    assert 100 < double < every == tick == 1500
    assert result["solve_to_peer"] is None


@pytest.mark.sweep
def test_the_peers_solve_the_same_problem(bench):
    needs("example-robot-data")
    result = bench("tick --rounds 1 --duration 1 --json")["robots"]["talos"]
    peers = [result["timings"][name] for name in ("PlaCo", "TSID")]
    for peer in peers:
        assert peer["failures"] == 0
        assert peer["torque_gap"] < 0.15
    faster = min(peer["median_us"] for peer in peers)
    assert result["tick_to_peer"] == result["timings"]["tick"]["median_us"] / faster


@pytest.mark.slow
def test_terrain_tells_a_fall_from_a_crossing_and_plans_through_the_mazes(bench, monkeypatch):
    monkeypatch.setattr("surefoot.cli.terrain.MAZES", [(4, 2)])
    found = bench("terrain reference --obstacles hurdle=0.1 blind_slope=50 --seeds 1 --json")
    result = found["robots"]["reference"]
    outcomes = {name: each["runs"][0]["outcome"] for name, each in result["obstacles"].items()}
    assert outcomes == {"hurdle": "arrived", "blind_slope": "fell"}
    assert result["first_plans"][0]["complete"]
    assert Path(found["plot"]).stat().st_size
