"""Recognises files that exist to hold secrets, and so are left out whole."""

import re

_BACKUP_SUFFIX = r"(?: ~ | \.(?:bak|backup|old|orig|save) )?"
_BY_NAME = re.compile(
    rf"""(?ix) (?:^|/) (?: \.env (?:rc|[._-][^/]*)? | [^/]+ \.env | \.dev\.vars
    | [^/]* \. (?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn|tfstate|tfvars(?:\.json)?)
    | id_ (?:rsa|dsa|ecdsa|ed25519) [^/]* | [^/]* kubeconfig (?:\.ya?ml)?
    | [._]?netrc | pgpass(?:\.conf)? | \.[\w-]*history | fish_history
    | \. (?:npmrc|yarnrc(?:\.yml)?|pypirc|pgpass|htpasswd|my\.cnf|s3cfg|boto|dockercfg|terraformrc)
    | auth\.json | rclone\.conf | wp-config\.php | pi-think-different\.json | \.claude\.json
    | \.claude/settings\.local\.json | \.config/gh/hosts\.yml
    | \.config/think-different/config\.json
    | (?:[^/]*[._-])?
      (?:secrets?|credentials?|passwords?|(?:api|access)[_-]?keys?|token|service[_-]account)
      (?: [_-][^/.]* | (?:[._-][^/]*)? \.(?:json|ya?ml|toml|ini|txt|cfg|conf|csv|tsv|properties) )?
    | (?:\.(?:ssh|aws|azure|gnupg|kube|docker|password-store)|\.?secrets) / .* )
    {_BACKUP_SUFFIX} $"""
)
_SOURCE = re.compile(r"(?i)\.(?:py[iw]?|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|swift|c|cc|cpp|h|hpp)$")
_SOURCE_BY_NAME = re.compile(r"(?i)(?:^|/)(?:\.?secrets/.*|(?:secret|credential|password)s?\.\w+)$")
_DEFINES = re.compile(r"(?m)^\s*(?:\w+ ){0,3}(?:def|class|function|func|fn|interface|struct) |=>")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+[\w+/]")


def is_named_as_secret(path: str) -> bool:
    """Judge a file by its path alone. A folder's path ends in a slash."""
    return bool(_BY_NAME.search(path)) and not is_source(path)


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def is_secret_file(path: str, text: str) -> bool:
    """Judge a file by its text too. A `secrets.py` with no function or class is a list of them."""
    if _SOURCE_BY_NAME.search(path) and text.strip() and not _DEFINES.search(text):
        return True
    return is_named_as_secret(path) or bool(_PRIVATE_KEY.search(text))
