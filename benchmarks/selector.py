"""Check that a pick takes under 5 ms, and that a huge prompt costs no more than a long one."""

import sys
import timeit

from think_different import pick

ENGLISH = "Our nightly export fails with a timeout since the upgrade, and nobody knows why. "
CHINESE = "升级之后，夜间导出任务总是超时，日志里看不出任何异常，谁也不知道原因。"


def seconds(prompt):
    return min(timeit.repeat(lambda: pick(prompt), number=20, repeat=5)) / 20


def main():
    missed = False
    varied = "".join(chr(0x4E00 + n * 7) for n in range(1000))
    for name, text in {"English": ENGLISH, "Chinese": CHINESE, "no repeats": varied}.items():
        long, huge = (
            seconds((text * (size // len(text) + 1))[:size]) for size in (2000, 2_000_000)
        )
        print(
            f"{name:10} {huge * 1000:.1f} ms; 2,000,000 characters cost {huge / long:.2f} x 2,000"
        )
        missed |= huge > 0.005 or huge > 1.5 * long
    return missed


if __name__ == "__main__":
    sys.exit(main())
