"""calls.py KIND: ways in which Python gets to the functions of burners.c."""
import asyncio
import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time

C = ctypes.PyDLL("./burners.so")  # which keeps the GIL
BRIEF, LONG = 4000, 400000  # turns: about 5 and 500 microseconds


def repeat(seconds, *functions):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for function in functions * 10:
            function()


def red():
    return C.burn_red(BRIEF)


def green():
    return C.burn_green(BRIEF)


def blue():
    return C.burn_blue(BRIEF)


def helper():
    return C.burn_red(BRIEF)


def left():
    return helper()


def right():
    return helper()


def number():
    return C.burn_red(LONG)


def numbers():
    while True:
        yield number()


def consume():
    for _ in zip(range(3), numbers()):
        pass


async def leaf():
    await asyncio.sleep(0)
    C.burn_green(10 * LONG)


async def task():
    await leaf()


def größe(turns):
    return C.burn_blue(turns)


CALLBACK = ctypes.CFUNCTYPE(ctypes.c_long, ctypes.c_long)(größe)


def through_c():
    C.call_back(CALLBACK, 3 * LONG)


def long_blue():
    return C.burn_blue(LONG)


def long_green():
    return C.burn_green(LONG)


def child():
    repeat(0.5, long_blue)


def hog():
    end = time.monotonic() + 0.6
    while time.monotonic() < end:
        for i in range(10000):
            i * i


def starved():
    for _ in range(60):
        time.sleep(0.001)


def nap():
    time.sleep(0.3)


def unwatched():
    """The first calls of `through_c` are made while the profiler is stopped."""
    for function, seconds, then in [(long_green, 0.2, signal.SIGSTOP), (through_c, 0.05, 0),
                                    (long_green, 0.005, signal.SIGCONT), (long_green, 0.3, 0),
                                    (through_c, 0.1, 0)]:
        repeat(seconds, function)
        os.kill(os.getppid(), then)


def workers(*all):
    for worker in all:
        worker.start()
    for worker in all:
        worker.join()


def main(kind):
    if kind == "brief":
        repeat(0.7, red, green, blue)
    elif kind == "shared":
        repeat(0.5, left, right)
    elif kind == "indirect":
        repeat(0.7, consume, through_c, lambda: asyncio.run(task()))
    elif kind == "workers":
        workers(multiprocessing.get_context("fork").Process(target=child))
        workers(threading.Thread(target=repeat, args=(0.5, long_green)))
    elif kind == "unwatched":
        unwatched()
    elif kind == "gil":
        workers(threading.Thread(target=hog), threading.Thread(target=starved))
        nap()


main(sys.argv[1])
