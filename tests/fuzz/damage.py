"""Damage that gets past a file's syntax, and so reaches the code that trusts its contents."""

import io
import json
import re
import struct
from typing import NamedTuple

import numpy as np

_BLOW = struct.Struct("<BBHB")
_MOST_BLOWS = 4
_INTEGERS = (0, 1, -1, 2, -2, 7, 63, 64, 255, 1 << 16, 2**31 - 1, -(2**31), 2**32, 2**62, -(2**63))
_REALS = (0.0, -1.0, 1e-45, 1e4, -1e4, 1e38, -1e38, 1e308, -1e308, np.inf, -np.inf, np.nan)
_VALUES = (*_INTEGERS, *_REALS, "", " ", "a b", "zz-", "\ud800", None, True, [], {}, [[]], [""])
_WORDS = (
    b"",
    b"0",
    b"-1",
    b"99",
    b"9" * 20,
    b"9" * 5000,
    b"1e308",
    b"1e-320",
    b"nan",
    *map(str.encode, "²ß\u0301\u200b\u2028家"),
)
_CUTS = (rb"\w+|.", rb"</?\w[^<>]*>|\w+|.", rb"\S+|.", rb"[^\n]*\n|.")


def reworded(data, chance):
    """Drop, repeat, swap or replace whole words, tags or lines."""
    pieces = re.findall(chance.choice(_CUTS), data, re.DOTALL) or [b""]
    one, other = chance.randrange(len(pieces)), chance.randrange(len(pieces))
    match chance.randrange(5):
        case 0:
            del pieces[one : one + chance.randint(1, 3)]
        case 1:
            pieces[one:one] = pieces[other : other + chance.randint(1, 3)]
        case 2:
            pieces[one], pieces[other] = pieces[other], pieces[one]
        case 3:
            pieces[one] = pieces[other]
        case _:
            pieces[one] = chance.choice(_WORDS)
    return b"".join(pieces)


class Blow(NamedTuple):
    """Each number is taken modulo the choices that there are."""

    file: int
    manner: int
    place: int
    value: int


def blows(data):
    whole = data[: min(len(data) // _BLOW.size, _MOST_BLOWS) * _BLOW.size]
    return [Blow(*fields) for fields in _BLOW.iter_unpack(whole)]


def pick(choices, number):
    return choices[number % len(choices)]


def damaged(content, suffix, blow):
    if suffix == ".json" and blow.manner % 8:
        return _damaged_json(content, blow)
    if suffix == ".npy" and blow.manner % 8:
        return _damaged_array(content, blow)
    at = blow.place % (len(content) + 1)
    word = struct.pack("<I", pick(_INTEGERS, blow.value) % 2**32)
    rests = b"", bytes([blow.value]) + content[at + 1 :], word + content[at + 4 :]
    return content[:at] + pick(rests, blow.manner // 8)


def _damaged_array(content, blow):
    array = np.load(io.BytesIO(content))
    value = np.array(pick(_REALS if array.dtype.kind == "f" else _INTEGERS, blow.value))
    with np.errstate(over="ignore"):
        value = value.astype(array.dtype)
    match blow.manner % 8:
        case 1:
            array = array[: blow.place % (len(array) + 1)]
        case 2:
            array = pick((array[::-1], array[:0], np.concatenate([array, array]), array[..., 1:]), blow.value)
        case 3:
            array[:] = value
        case _ if array.size:
            array.flat[blow.place % array.size] = value
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def _damaged_json(content, blow):
    """A walk from the top finds the small fields as often as the long lists."""
    parent = top = [json.loads(content)]
    key, place = 0, blow.place
    for _ in range(1 + blow.manner // 8 % 5):
        if not (isinstance(child := parent[key], dict | list) and child):
            break
        parent, key = child, pick(list(child) if isinstance(child, dict) else range(len(child)), place)
        place = place // len(child) + blow.manner
    value = pick(_VALUES, blow.value)
    if blow.manner % 8 == 1:
        del parent[key]
    elif blow.manner % 8 == 2 and isinstance(parent, dict):
        parent[str(value)] = parent.pop(key)
    elif blow.manner % 8 == 2:
        parent.append(parent[key])
    else:
        parent[key] = value
    return json.dumps(top[0] if top else None).encode()
