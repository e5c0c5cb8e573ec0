"""Unpacks a body within a limit of size, which httpx does not enforce."""

import re
import zlib
from collections.abc import Iterator
from typing import Self

from ..page import Page

GZIP_MARK = b"\x1f\x8b"
MAX_PIECE = 2**20  # bytes; a small chunk can unpack to a thousand times its size


class Unpacker:
    """Undoes a Content-Encoding, piece by piece."""

    def __init__(self, coding: str) -> None:
        if re.search("br|zstd|,", coding := coding.lower()):
            raise ValueError(f"unsupported Content-Encoding: {coding}")
        self.is_packed = coding in ("gzip", "x-gzip", "deflate")
        self.stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # 32: with either header
        self.has_begun = False

    def pieces(self, chunk: bytes) -> Iterator[bytes]:
        """Gzip data may come in several parts. Anything else after it is ignored."""
        if not self.is_packed:
            yield chunk
        while self.is_packed and chunk:
            if self.stream.eof:
                if not chunk.startswith(GZIP_MARK):
                    return
                self.stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
            self.has_begun = True
            yield self.stream.decompress(chunk, MAX_PIECE)
            chunk = self.stream.unused_data or self.stream.unconsumed_tail

    def check_end(self) -> None:
        if self.has_begun and not self.stream.eof:
            raise ValueError("the gzip data is cut short")


class Body:
    """Collects a body's chunks."""

    def __init__(self, coding: str, limit: int) -> None:
        self.unpacker, self.limit = Unpacker(coding), limit
        self.pieces: list[bytes] = []
        self.size = 0

    @classmethod
    def of(cls, page: Page) -> Self:
        """Return one for a page whose headers have come, with the script's limit of size."""
        return cls(page.headers.get("content-encoding", ""), page.reader.settings.max_body_bytes)

    def add(self, chunk: bytes) -> None:
        self.unpack(chunk)
        if self.size > self.limit:
            raise ValueError(f"body is larger than the limit of {self.limit / 2**20:g} MiB")

    def unpack(self, chunk: bytes) -> None:
        for piece in self.unpacker.pieces(chunk):
            self.pieces.append(piece)
            self.size += len(piece)
            if self.size > self.limit:
                return

    def whole(self) -> bytes:
        self.unpacker.check_end()
        return b"".join(self.pieces)
