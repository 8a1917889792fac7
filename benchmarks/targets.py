"""Every speed target beside its peer, then the scorecard. It takes some minutes, most of them flexmix's."""

import sys

import baselines
import scorecard
import speed
import startup
from threadpoolctl import threadpool_limits

if __name__ == "__main__":
    speed.main()
    with threadpool_limits(1):
        baselines.beside_numpy()
        baselines.beside_osqp()
        startup.main()
        print()
        sys.exit(scorecard.main(["--seed", "5000"]) | scorecard.main(["--effects", "--runs", "400"]))
