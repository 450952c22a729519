"""Splits a bill. It has a bug, for think-different to find: see docs/guides/debug.md."""


def cents(amount: str) -> int:
    return int(float(amount) * 100)


def with_tip(total: int, percent: int) -> int:
    return total + total * percent // 100


def split(amount: str, people: int, tip: int = 0) -> list[int]:
    """Each person's share in cents. The first few pay the cents that are left over."""
    share, left = divmod(with_tip(cents(amount), tip), people)
    return [share + (n < left) for n in range(people)]
