"""Recognises what was written by the releases that kept no install record. Never add to it."""

import re

# The `record.digest` of each skill file, subagent and command.
DIGESTS = frozenset(
    """
    025f07579f7c 056937c6debd 06a5c324bf7f 0d72df3c176a 10255b4ac789 122f6aee86c3 143cb625d787
    172ac40c34d1 18891e495cf1 18c8851a1646 1a18176bc740 1b230805544f 2107d38a6839 263d70089860
    29f402149934 2c08db0abd45 2d46fbc5d6e0 37a179bb6bb6 3843c7fa979a 394af60a772f 4096ba0f3d3d
    41cdabc4ac54 443636477498 49a6896818ac 4a6c792a9536 4c88c31ea681 4fee6af0924d 53139e825949
    5a9de64354af 5b3de0c5893e 5b947876765c 5d0c4c14301a 61bafc15dcea 67f13b3caca6 68de5659f395
    6fdbe5dcd9bd 711d67b09084 7414a0eb7cbc 74a414c5431e 783fc4807a79 7ab22a51d76c 7cbf49175879
    82c6ade5c1b7 894fe9ee5e39 8e13b7973d26 914ebfda024b 928807b187f9 96ddddfcc29e 99b0ebb1ca22
    99f6e69e1982 9cd1fdd65fca 9ff3ee6e5b5c a76cd2113acf a8a0d4c254c2 a9e26af27682 b08d258edc87
    b3b1f7db3714 b5ab3fe9f6ae bb65f9d6700a bf2a8e0047b5 bf6757bb3e7d c5d96ef0a7ac c73039d919e1
    d02041060f26 d1ac76232abd d3e256824cd7 d4adb2df0d25 d559d04ae140 d8bc4d0fad02 db5df860febb
    dfe1c346584d e187ade7c0f2 f481fcb4b1da f64fbb81381a
    """.split()  # noqa: SIM905
)
# Pi's loader held two paths of the machine that wrote it.
PI_LOADER = re.compile(
    r"\ufeff?// Written by `think-different install pi`\.\r?\nexport default async \(pi\) =>\r?\n"
    r'  \(await import\("file:[^"]*"\)\)\.default\(pi, "[^"]*"\);\r?\n'
)
# These were written in a project too, where they stopped Codex on machines without us.
CODEX_KEYS = {"required": True}
