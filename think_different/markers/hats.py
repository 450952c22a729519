"""The six hats. Their emoji are written as codepoints, since look-alikes pass any reading."""

from think_different.locales import markers as labels
from think_different.markers.pieces import Section

HATS = {
    "white": Section("hat:white", labels.WHITE_HAT, "\u26aa"),
    "red": Section("hat:red", labels.RED_HAT, "\U0001f534"),
    "black": Section("hat:black", labels.BLACK_HAT, "\u26ab"),
    "yellow": Section("hat:yellow", labels.YELLOW_HAT, "\U0001f7e1"),
    "green": Section("hat:green", labels.GREEN_HAT, "\U0001f7e2"),
    "blue": Section("hat:blue", labels.BLUE_HAT, "\U0001f535"),
}

HAT_IDS = frozenset(hat.id for hat in HATS.values())
