"""Small files of the kinds that people bring, each with what a conversion must make of it."""

import os
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from harness import ffmpeg, probe

X264 = "-c:v libx264 -preset veryfast -crf 14"
X265 = "-c:v libx265 -preset ultrafast -crf 14 -x265-params log-level=none"
# The four entries of a display matrix that turn and mirror, for each of EXIF's orientations.
MATRICES = {2: (-1, 0, 0, 1), 3: (-1, 0, 0, -1), 4: (1, 0, 0, -1), 5: (0, 1, 1, 0), 6: (0, 1, -1, 0),
            7: (0, -1, -1, 0), 8: (0, -1, 1, 0)}


def moving(frames=25, size="320x240", rate="25", pixels="yuv420p", matrix="bt601"):
    """Its colours are muted, so that a wrong matrix or range is not hidden by clipping."""
    levels = "full" if "yuvj" in pixels else "limited"
    return (f"-f lavfi -i testsrc2=s={size}:r={rate},trim=end_frame={frames},format=gbrp,"
            "colorlevels=romin=.15:gomin=.15:bomin=.15:romax=.85:gomax=.85:bomax=.85,"
            f"scale=out_color_matrix={matrix}:out_range={levels},format={pixels}")


def beep(at, seconds, rate=48000):
    return f"-f lavfi -i aevalsrc=0.7*sin(6000*t)*gte(t\\,{at})*lt(t\\,{at}+0.15):s={rate}:d={seconds}"


def made(arguments):
    return lambda name: ffmpeg(arguments, f"file:{name}")


def joined(*parts):
    return lambda name: Path(name).write_bytes(b"".join(ffmpeg(f"{part} -f mpegts -") for part in parts))


def tag_track(name, orientation):
    data = bytearray(Path(name).read_bytes())
    a, b, c, d = (entry * 65536 for entry in MATRICES[orientation])
    header = data.find(b"tkhd", data.rfind(b"moov"))
    data[header + 44:header + 64] = struct.pack(">5i", a, b, 0, c, d)
    Path(name).write_bytes(data)


def png_chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def jpeg_segment(marker, content):
    return struct.pack(">BBH", 0xff, marker, len(content) + 2) + content


def insert_header(name, piece):
    """After a PNG's first chunk, or a JPEG's first marker."""
    data = Path(name).read_bytes()
    place = 33 if data.startswith(b"\x89PNG") else 2
    Path(name).write_bytes(data[:place] + piece + data[place:])


def tag_picture(name, orientation):
    if name.endswith(".tif"):
        data = Path(name).read_bytes()
        directory = struct.unpack_from("<I", data, 4)[0]
        entries = [data[directory + 2 + 12 * i:][:12] for i in range(data[directory])]
        entries = sorted([*entries, struct.pack("<HHII", 0x112, 3, 1, orientation)], key=lambda entry: entry[1::-1])
        Path(name).write_bytes(data[:4] + struct.pack("<I", len(data)) + data[8:] + struct.pack("<H", len(entries)) +
                               b"".join(entries) + bytes(4))
        return
    exif = b"MM\0*" + struct.pack(">IHHHIH6x", 8, 1, 0x112, 3, 1, orientation)
    insert_header(name, png_chunk(b"eXIf", exif) if name.endswith(".png") else jpeg_segment(0xe1, b"Exif\0\0" + exif))


def phone_clip(name):
    made(f"{moving()} {X264}")(name)
    tag_track(name, 6)


def odd_phone_clip(name):
    made(f"{moving(size='319x239', pixels='yuv444p10le')},setsar=3/2 {X264}")(name)
    tag_track(name, 8)


def cut_without_encoding(name):
    ffmpeg(f"{moving(50)} {beep(1.2, 2)} {X264} whole.mp4")
    ffmpeg("-ss 0.8 -i whole.mp4 -c copy", name)


def with_cover(name):
    ffmpeg("-f lavfi -i color=red:s=640x480 -frames:v 1 cover.png")
    ffmpeg(f"{moving(size='256x192')} {X264} -attach cover.png -metadata:s:t mimetype=image/png", name)


def cut_short(name):
    made(f"{moving(50)} {X264} -bf 0 -movflags faststart")(name)
    packet = probe(name, "-show_entries", "packet=pos,size")["packets"][30]
    os.truncate(name, int(packet["pos"]) + 20)


@dataclass
class Kind:
    make: Callable
    times: tuple = tuple(n / 25 for n in range(25))
    size: tuple = (320, 240)
    pixel_shape: str = "1:1"
    beep_frame: int = None
    sound_seconds: float = None
    status: int = 0


def every(count, rate=25):
    return tuple(n / rate for n in range(count))


BT709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709"
VIDEOS = {
    "phone.mp4": Kind(phone_clip, size=(240, 320)),
    "odd-deep-wide-phone.mov": Kind(odd_phone_clip, size=(240, 320), pixel_shape="2:3"),
    "odd.webm": Kind(made(f"{moving(size='319x239')} -c:v libvpx-vp9 -deadline realtime -crf 12 -b:v 0")),
    "widescreen.mpg": Kind(made(f"{moving()} -q:v 2 -bf 2 -c:v mpeg2video -aspect 16:9"), pixel_shape="4:3"),
    "grows.ts": Kind(joined(f"{moving(size='256x192')} {X264}", f"{moving()} {X264}"), every(50), (256, 192)),
    "deepens.ts": Kind(joined(f"{moving()} {X264}", f"{moving(pixels='yuv422p10le')} {X264}"), every(50)),
    "full-range.mp4": Kind(made(f"{moving(pixels='yuvj420p')} {X264}")),
    "small-bt709.mp4": Kind(made(f"{moving(matrix='bt709')} {X264} {BT709}")),
    "ten-bits.mkv": Kind(made(f"{moving(pixels='yuv420p10le')} {X265}")),
    "webcam.avi": Kind(made(f"{moving(pixels='yuvj422p')} -c:v mjpeg -q:v 2")),
    "tape.avi": Kind(made(f"{moving(pixels='yuv411p')} -c:v ffv1")),
    "gray16.mkv": Kind(made(f"{moving(pixels='gray16le')} -c:v ffv1")),
    "screen.mov": Kind(made(f"{moving(pixels='rgb24')} -c:v qtrle")),
    "ntsc.mp4": Kind(made(f"{moving(30, rate='30000/1001')} {X264} -bf 3 -b_strategy 0"), every(30, 30000 / 1001)),
    "slows-down.mkv": Kind(made(f"{moving(50)} -vf select=not(between(n\\,16\\,39)*mod(n\\,5)) -vsync 0 {X264}"),
                           tuple(n / 25 for n in range(50) if not (16 <= n <= 39 and n % 5))),
    "bare.h264": Kind(made(f"{moving(30, rate='15')} {X264}"), every(30, 15)),
    "bare.hevc": Kind(made(f"{moving(30, rate='15')} {X265}"), every(30, 15)),
    "wraps.ts": Kind(made(f"{moving(50)} {beep(1.6, 2)} {X264} -c:a aac -output_ts_offset {2**33 / 90000 - 2.4:.2f}"),
                     every(50), beep_frame=40, sound_seconds=2),
    "joined.ts": Kind(joined(*[f"{moving()} {beep(9, 1.03)} {X264} -c:a aac"] * 4,
                             f"{moving()} {beep(0.4, 1)} {X264} -c:a aac -output_ts_offset 500"),
                      every(125), beep_frame=110, sound_seconds=5),
    "trimmed.mp4": Kind(cut_without_encoding, every(30), beep_frame=10, sound_seconds=1.2),
    "late.mkv": Kind(made(f"-itsoffset 0.4 {moving()} {beep(0.8, 1.4)} -vsync 0 {X264} -c:a aac -output_ts_offset 10"),
                     beep_frame=10, sound_seconds=1.4),
    "alaw.mkv": Kind(made(f"{moving()} {beep(0.4, 1, 8000)} {X264} -c:a pcm_alaw"), beep_frame=10, sound_seconds=1),
    "covered.mkv": Kind(with_cover, size=(256, 192)),
    "cut-short.mp4": Kind(cut_short, every(30), status=3),
}
