"""The known units of measure, with their names and conversion factors."""

import re
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, slots=True)
class Unit:
    """A unit, which converts exactly to any other of its `dimension`."""

    symbol: str
    dimension: str
    size: Fraction


# Each unit's size and names, its symbol first. Where no factor is certain, as between days and
# months or between kB and MB, the units have different dimensions.
_TABLE = {
    "time": {
        "0.001": "ms millisecond 毫秒",
        "1": "s sec second 秒钟 秒",
        "60": "min minute 分钟",
        "3600": "h hr hrs hour 个小时 小时",
        "86400": "day 天",
        "604800": "week 周 个星期",
    },
    "calendar": {"1": "month 个月", "12": "year yr 年"},
    "length": {
        "0.001": "mm millimetre millimeter 毫米",
        "0.01": "cm centimetre centimeter 厘米",
        "1": "m metre meter 米",
        "1000": "km kilometre kilometer 千米 公里",
        "0.0254": "inch inches 英寸",
        "0.3048": "ft foot feet 英尺",
        "0.9144": "yd yard",
        "1609.344": "mi mile 英里",
    },
    "mass": {
        "0.001": "mg milligram 毫克",
        "1": "g gram 克",
        "1000": "kg kilogram 千克 公斤",
        "453.59237": "lb lbs",
    },
    "volume": {"0.001": "mL ml millilitre milliliter 毫升", "1": "L l litre liter 升"},
    "speed": {"1": "km/h kph", "3.6": "m/s", "1.609344": "mph"},
    "power": {"0.001": "mW", "1": "W watt 瓦", "1000": "kW kilowatt 千瓦", "1000000": "MW"},
    "dollar": {"1": "$ USD dollar 美元", "0.01": "¢ cent 美分"},
    "ratio": {"0.01": "% percent"},
}
_UNCONVERTIBLE = ("€ EUR euro 欧元", "£ GBP", "¥ 元", "°C", "°F", "kB KB", "MB", "GB", "TB", "Mb")
_TABLE |= {names.split()[0]: {"1": names} for names in _UNCONVERTIBLE}
UNITS = {
    name: Unit(names.split()[0], dimension, Fraction(size))
    for dimension, sizes in _TABLE.items()
    for size, names in sizes.items()
    for name in names.split()
}
PERCENT = UNITS["%"]
CURRENCIES = "$€£¥"


def _pattern(name: str) -> str:
    # In a symbol, case tells a milliwatt from a megawatt.
    is_word = name.isascii() and name.isalpha() and name.islower() and len(name) > 2
    spelled = f"(?i:{name}s?)" if is_word else re.escape(name)
    return rf"{spelled}(?![A-Za-z^])" if name[-1].isascii() else spelled


_NAMES = sorted(UNITS, key=len, reverse=True)
# Left to `re` to compile at first use, which spares every start-up.
_UNIT = "[ -]?(?:" + "|".join(f"({_pattern(name)})" for name in _NAMES) + ")"


def leading_unit(text: str) -> tuple[Unit | None, str]:
    """Split the text that follows a number into its unit, if it has one, and the rest."""
    match = re.match(_UNIT, text)
    if not (match and match.lastindex):
        return None, text
    return UNITS[_NAMES[match.lastindex - 1]], text[match.end() :]
