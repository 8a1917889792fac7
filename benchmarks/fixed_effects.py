"""A curve with unit and year effects beside pyfixest's straight line, on one thread. It needs the extra `benchmark`."""

import argparse
import os

import numpy as np
from panel_designs import PANELS
from threadpoolctl import threadpool_limits
from timing import headings, report, seconds

import cldrf


def main(rows: int) -> None:
    os.environ["RAYON_NUM_THREADS"] = os.environ["NUMBA_NUM_THREADS"] = "1"
    import pyfixest

    study = PANELS["panel-10-curved"].study(np.random.default_rng(0), rows)[0] | {"threads": 1}

    def line():
        return pyfixest.feols("y ~ t + a | unit + year", study["data"], vcov={"CRV1": "unit"})

    theirs = line()
    ours = cldrf.fit(**study, terms=["t"], adjust="linear").contrast(0, 1).iloc[0]
    print(f"The straight line's slope is {ours.estimate:.10f}, and pyfixest's {theirs.coef()['t']:.10f}.")
    print(f"Its standard error is {ours.se:.8f}, and pyfixest's {theirs.se()['t']:.8f}.\n")
    headings()
    with threadpool_limits(1):
        curve = seconds(lambda: cldrf.fit(**study).curves())
        report(f"Unit and year effects, {len(study['data']):,} rows", curve, "pyfixest's line", seconds(line), 1 / 3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**6)
    main(**vars(parser.parse_args()))
