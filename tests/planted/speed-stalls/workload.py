import os
import time

BAD = os.environ.get("FAULT")


def make_step():
    n = [0]

    def step():
        n[0] += 1
        # the bad pair stalls for 0.3 s on every 8th step: 2.25 times the wall time in all
        time.sleep(0.33 if BAD == "stall" and n[0] % 8 == 0 else 0.03)
        return 1.0

    return step
