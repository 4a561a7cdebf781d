import os
import time


def make_step():
    todo = [4.0]

    def step():
        # Healthy: the first call computes for 4 CPU seconds (as tracing does), at low priority.
        if todo:
            os.nice(19)
            end = time.thread_time() + todo.pop()
            while time.thread_time() < end:
                sum(range(10000))
        return 1.0

    return step
