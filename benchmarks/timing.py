"""What the benchmarks of whole programs share."""
import resource, subprocess, sys, time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "checks"))


def once(command, status=0, **options):
    """The seconds on the clock, and of CPU, that a command takes."""
    cpu = lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    start, used = time.perf_counter(), cpu()
    done = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
    if done.returncode != status:
        sys.exit(f"{command[0]} ended with status {done.returncode}:\n{done.stderr.decode()[-2000:]}")
    return time.perf_counter() - start, cpu() - used


def report(what, ours, peer, runs):
    """Calls `ours` and `peer` in turn, and prints the best clock time and the best CPU time of each."""
    times = [(ours(), peer()) for _ in range(runs)]
    for index, kind in enumerate(("", ", CPU")):
        best = [min(pair[side][index] for pair in times) for side in (0, 1)]
        print(f"{what}{kind}\t{best[0] * 1000:.1f} ms\t{best[1] * 1000:.1f} ms\t{best[0] / best[1]:.2f}")
