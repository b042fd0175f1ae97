"""Times a peer as extract.py does. Import this first, so that the clock includes the other imports."""
import json
import resource
import statistics
import time

STARTED = time.perf_counter()


def report(run, runs):
    """Prints one JSON line, with whatever `run` returns as `result`."""
    result = run()
    first = time.perf_counter() - STARTED
    warm = []
    for _ in range(runs):
        start = time.perf_counter()
        run()
        warm.append(time.perf_counter() - start)
    print(json.dumps({
        "warmSeconds": statistics.median(warm),
        "firstResultSeconds": first,
        "peakMegabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 // 10**6,
        "result": result,
    }))
