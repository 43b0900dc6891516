"""Name the binary formats that are not read."""

# Each format's suffixes, and how its files start.
_UNREAD: dict[str, tuple[tuple[str, ...], bytes | tuple[bytes, ...]]] = {
    "an ASAM MDF file": ((".mdf", ".mf4"), (b"MDF     ", b"UnFinMF ")),
    "a Dewesoft file": ((".d7d", ".d7z", ".dxd", ".dxz"), ()),
    "an imc FAMOS file": ((), b"|CF,"),
    "a CAN log in BLF": ((".blf",), ()),
    "a ROS recording": ((".bag", ".mcap"), (b"#ROSBAG", b"\x89MCAP")),
    "an EDF or BDF file": ((".edf", ".bdf"), b"\xffBIOSEMI"),
    "a NetCDF file": ((".nc",), (b"CDF\1", b"CDF\2")),
    "an HDF5 file with another suffix than .h5": ((), b"\x89HDF"),
    "an Arrow or Feather file": ((".arrow", ".feather"), b"ARROW1"),
    "an SQLite database": ((".sqlite",), b"SQLite format"),
    "a Python pickle": ((".pkl", ".pickle", ".joblib"), (b"\x80\4", b"\x80\5")),
    "FLAC audio": ((".flac",), b"fLaC"),
    "Ogg audio": ((".ogg", ".opus"), b"OggS"),
    "MP3 or MP4 audio": ((".mp3", ".mp4", ".m4a"), ()),
    "an image or a PDF document": ((), (b"\xff\xd8\xff", b"\x89PNG", b"%PDF")),
    "an archive or a workbook with a wrong suffix": ((), (b"PK\3", b"\x1f\x8b")),
}
_TEXT_BYTES = bytes([*range(9, 14), *range(26, 256)])


def unread_format(head: bytes, suffix: str) -> str | None:
    """Say what a file is, given its first bytes, or None if it may be text."""
    for kind, (suffixes, start) in _UNREAD.items():
        if suffix in suffixes or head.startswith(start):
            return kind
    # A logger may write a few stray bytes, and pad its file with zeros.
    is_binary = len(head.rstrip(b"\0").translate(None, _TEXT_BYTES)) > 8
    return "a binary file of an unknown format" if is_binary else None
