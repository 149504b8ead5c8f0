"""Records as compact JSON."""

import json

import msgspec


def encode(record: msgspec.Struct) -> bytes:
    """Encode a record. A number that is not finite becomes null."""
    try:
        return msgspec.json.encode(record)
    except UnicodeEncodeError:
        # A path or a name from a command line that is not UTF-8 has no spelling in JSON.
        text = json.dumps(msgspec.to_builtins(record), ensure_ascii=False)
        return msgspec.json.encode(json.loads(text.encode(errors="replace")))
