"""The labels of a marked reply."""

from think_different.locales import Text

ANSWER = Text("Answer", "结论")

WHITE_HAT = Text("White hat", "白帽")
RED_HAT = Text("Red hat", "红帽")
BLACK_HAT = Text("Black hat", "黑帽")
YELLOW_HAT = Text("Yellow hat", "黄帽")
GREEN_HAT = Text("Green hat", "绿帽")
BLUE_HAT = Text("Blue hat", "蓝帽")
