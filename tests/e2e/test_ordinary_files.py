"""Whatever ordinary file goes in, the right file comes out."""

import json
import os
import random
import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from harness import (LOSSLESS, beep_times, convert, ffmpeg, frame_count, frame_times, framelathe, gaussian,
                     make_picture, probe, psnr, refused, samples, start_time, tracks, video)
from ordinary import (VIDEOS, X264, X265, beep, insert_header, jpeg_segment, moving, png_chunk, tag_picture,
                      tag_track)

# What a viewer has to do with the stored rows and columns, by EXIF's definition.
UPRIGHT = {2: np.fliplr, 3: lambda p: np.rot90(p, 2), 4: np.flipud, 5: lambda p: p.swapaxes(0, 1),
           6: lambda p: np.rot90(p, -1), 7: lambda p: np.rot90(p, 2).swapaxes(0, 1), 8: np.rot90}


def as_shown(path, size):
    """As FFmpeg shows it, by its own tags."""
    raw = ffmpeg("-i", f"file:{path}", *f"-map 0:V:0 -vsync 0 -vf scale={size[0]}:{size[1]} -pix_fmt rgb24".split(),
                 *"-sws_flags bicubic+accurate_rnd+full_chroma_int -v quiet -f rawvideo -".split())
    return np.frombuffer(raw, np.uint8).reshape(-1, size[1], size[0], 3)


@pytest.mark.parametrize("name", VIDEOS)
def test_a_video_comes_out_right(name):
    kind = VIDEOS[name]
    kind.make(name)
    done = framelathe("convert", name, "out.mp4", "-f", "gaussian=1", "--backend", "cpu", status=kind.status)
    assert kind.status == 0 or "about 20 are lost" in done.stderr
    picture, *others = tracks("out.mp4")
    assert (picture["codec_name"], picture["pix_fmt"].replace("j", "")) == ("h264", "yuv420p")
    assert (picture["width"], picture["height"]) == kind.size and "side_data_list" not in picture
    assert picture.get("sample_aspect_ratio", "1:1") == kind.pixel_shape
    times = frame_times("out.mp4")
    assert times - times[0] == pytest.approx(kind.times, abs=0.002)
    assert float(picture["duration"]) == pytest.approx(2 * kind.times[-1] - kind.times[-2], abs=0.02)
    assert start_time("out.mp4") == pytest.approx(0, abs=0.1)

    some = slice(0, len(times), 8)
    theirs = gaussian(as_shown(name, kind.size)[some].astype(float), 1)
    ours = as_shown("out.mp4", kind.size)[some].astype(float)
    weights = [0.299, 0.587, 0.114]
    assert psnr(ours @ weights, theirs @ weights) > (27 if "odd" in name else 33), "the odd ones are scaled by FFmpeg"
    assert np.median(np.abs(ours - theirs), axis=(0, 1, 2)).max() <= 3
    if "bt709" in name:
        assert {picture[key] for key in ("color_space", "color_primaries", "color_transfer")} == {"bt709"}

    assert [track["codec_name"] for track in others] == ["aac"] * (kind.sound_seconds is not None)
    if others:
        assert float(others[0]["duration"]) == pytest.approx(kind.sound_seconds, abs=0.15)
        assert beep_times("out.mp4") == pytest.approx([times[kind.beep_frame]], abs=0.045)


@pytest.mark.gpu
@pytest.mark.parametrize("name", VIDEOS)
def test_each_decoder_and_back_end_gives_the_same_video(name):
    kind = VIDEOS[name]
    kind.make(name)
    results, decoders = [], []
    for backend, decoder in (("cpu", "software"), ("cuda", "software"), ("cuda", "auto")):
        stats = convert(name, "out.mkv", "-f", "gaussian=1", *LOSSLESS, "--backend", backend, "--decoder", decoder,
                        "--overwrite", status=kind.status)
        decoders.append(stats["decoder"])
        results.append(ffmpeg("-i out.mkv -map 0:v -vsync 0 -f framemd5 -"))
    assert results[0] == results[1] == results[2]
    is_for_nvdec = name.endswith((".mp4", ".ts", ".h264", ".hevc", ".mkv")) and name not in ("gray16.mkv", "deepens.ts")
    assert decoders[2] == ("nvdec" if is_for_nvdec else "software")


@pytest.mark.parametrize("name", ["in.jpg", "in.png", "in.tif", "in.mov"])
def test_every_orientation_is_turned_upright(backend, name):
    def converted(orientation):
        ffmpeg(f"{moving(1, '46x30', pixels='yuvj444p' if 'jpg' in name else 'rgb24')} -q:v 1",
               *["-c:v", "png"] * name.endswith(".mov"), name)
        if orientation:
            (tag_track if name.endswith(".mov") else tag_picture)(name, orientation)
        convert(name, "out.ppm", "-f", "box", "--backend", backend, "--overwrite")
        return samples("out.ppm", "rgb24").reshape(video("out.ppm")["height"], -1, 3)

    stored = converted(None)
    for orientation, turn in UPRIGHT.items():
        assert np.array_equal(converted(orientation), turn(stored)), orientation


@pytest.mark.parametrize("name", ["12:30 front%20door.jpg", "-dash 50%done.png", "門 é.bmp", "rtsp:%d.png"])
def test_any_name_is_just_a_name(name):
    make_picture(name, "157x119")
    result = f"{name[:-4]}s.png"
    framelathe("convert", "--", name, result)
    assert set(os.listdir()) == {name, result}
    os.rename(name, "in" + name[-4:])
    os.rename(result, "out.png")
    assert psnr(samples("out.png", "rgb24"), samples("in" + name[-4:], "rgb24")) > 40


def test_a_palette_with_alpha_is_blurred_as_colours(backend):
    indices = np.arange(60)[None, :].repeat(20, 0) // 20
    rows = np.hstack([np.zeros((20, 1)), indices]).astype(np.uint8).tobytes()
    Path("in.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join([
        png_chunk(b"IHDR", struct.pack(">IIBB3x", 60, 20, 8, 3)),
        png_chunk(b"PLTE", bytes([0, 255, 0, 200, 0, 0, 0, 0, 200])),
        png_chunk(b"tRNS", bytes([0, 128])), png_chunk(b"IDAT", zlib.compress(rows)), png_chunk(b"IEND", b"")]))
    convert("in.png", "out.png", "-f", "gaussian=1", "--backend", backend)
    row = samples("out.png", "rgba").reshape(20, 60, 4)[10]
    assert row[[10, 30, 50], 3].tolist() == [0, 128, 255]
    assert row[row[:, 3] > 0, 1].max() == 0, "the hidden green shows nowhere"
    assert row[30, :3] == pytest.approx([200, 0, 0], abs=1) and 0 < row[40, 0] < 200


def test_a_video_keeps_its_alpha(backend):
    ffmpeg(f"{moving(3, pixels='yuva420p')},lutyuv=a=100 -c:v libvpx-vp9 -deadline realtime in.webm")
    convert("in.webm", "out.webm", "-f", "gaussian", "--backend", backend)
    alphas = np.frombuffer(ffmpeg("-c:v libvpx-vp9 -i out.webm -vf alphaextract -pix_fmt gray -f rawvideo -"), np.uint8)
    assert alphas.size == 3 * 320 * 240 and np.abs(alphas - 100.0).max() <= 2


def test_text_shows_the_time_at_which_a_frame_was_taken():
    ffmpeg(f"{moving(75)} {X264} -metadata creation_time=2020-01-02T03:04:05Z in.mp4")
    for name, text in (("a.png", "%F %T"), ("b.png", "2020-01-02 03:04:07")):
        convert("in.mp4", name, "--start", 2.2, "-f", f"text=text='{text}':timezone=UTC")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def profile(kind=b"RGB "):
    return struct.pack(">I12x4s108x", 200, kind) + bytes(range(72))


@pytest.mark.parametrize("source", ["in.png", "in.jpg"])
@pytest.mark.sanitized
def test_an_icc_profile_is_kept_or_its_loss_is_named(source):
    make_picture(source, pixels="rgb24" if source == "in.png" else "yuvj420p")
    insert_header(source, png_chunk(b"iCCP", b"icc\0\0" + zlib.compress(profile())) if source == "in.png" else
                  jpeg_segment(0xe2, b"ICC_PROFILE\0\1\1" + profile()))
    for name in ("out.png", "out.jpg", "out.mp4"):
        assert "warning" not in framelathe("convert", source, name, "-f", "gaussian").stderr
    packed = Path("out.png").read_bytes().split(b"iCCP")[1].split(b"\0\0", 1)[1]
    assert zlib.decompressobj().decompress(packed) == profile()
    assert profile() in Path("out.jpg").read_bytes() and profile() in Path("out.mp4").read_bytes()
    assert "ICC profile is lost" in framelathe("convert", source, "out.bmp").stderr
    assert "another kind of colour" in framelathe("convert", source, "gray.png", "-f", "gray").stderr
    assert b"iCCP" not in Path("gray.png").read_bytes()
    convert(source, "mapped.png", "-f", "tonemap=transfer=pq")
    assert b"iCCP" not in Path("mapped.png").read_bytes()


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.ts"])
def test_hdr_stays_hdr(backend, name):
    mastered = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50):max-cll=900,300"
    tags = {"color_space": "bt2020nc", "color_primaries": "bt2020", "color_transfer": "smpte2084",
            "chroma_location": "topleft"}
    ffmpeg(f"{moving(5, pixels='yuv420p10le')} {X265}:{mastered} -colorspace bt2020nc -color_primaries bt2020 "
           "-color_trc smpte2084 -chroma_sample_location topleft in.mkv")

    def hdr_of(path):
        first = probe(path, "-show_frames", "-read_intervals", "%+#1")["frames"][0]
        return {data["side_data_type"]: data for data in first["side_data_list"] if "SEI" not in data["side_data_type"]}

    convert("in.mkv", name, "-f", "gaussian", "--backend", backend)
    assert video(name).items() >= (tags | {"codec_name": "hevc", "pix_fmt": "yuv420p10le"}).items()
    assert hdr_of(name) == hdr_of("in.mkv") and len(hdr_of(name)) == 2
    assert "cannot be tagged as HDR" in framelathe("convert", "in.mkv", "out.jpg").stderr


def subtitles_of(path, index):
    return ffmpeg("-i", path, "-map", f"0:s:{index}", "-f", "srt", "-").decode().replace("\r", "")


def make_film():
    Path("de.srt").write_text("1\n00:00:00,400 --> 00:00:01,600\nGrüße\n\n2\n00:00:02,000 --> 00:00:02,800\nTschüs\n\n")
    Path("font.ttf").write_bytes(bytes(99))
    Path("tags").write_text(";FFMETADATA1\ntitle=Film\n" + "".join(
        f"[CHAPTER]\nTIMEBASE=1/10\nSTART={start}\nEND={start + 15}\ntitle=Part {start}\n" for start in (0, 15)))
    ffmpeg(f"{moving(75)} {beep(1.2, 3)} {beep(2, 3, 96000)} -i de.srt -i tags -map 0 -map 1 -map 2 -map 3 -map 3 "
           f"-map_metadata 4 {X264} -c:a:0 ac3 -c:a:1 pcm_s24le -ac:a:1 6 -c:s:0 srt -c:s:1 ass "
           "-metadata:s:a:0 language=eng -metadata:s:a:1 language=fra -metadata:s:s:0 language=deu "
           "-attach font.ttf -metadata:s:t mimetype=application/x-font film.mkv")


@pytest.mark.sanitized
def test_every_track_chapter_and_tag_is_carried_from_container_to_container():
    make_film()
    for source, name, codecs in (("film.mkv", "a.mkv", "h264 ac3 pcm_s24le subrip ass ttf"),
                                 ("film.mkv", "b.mp4", "h264 ac3 aac mov_text mov_text"),
                                 ("b.mp4", "c.mkv", "h264 ac3 aac subrip subrip"),
                                 ("c.mkv", "d.webm", "vp9 opus opus webvtt webvtt")):
        log = framelathe("convert", source, name).stderr
        assert ("attachment" in log) == (name == "b.mp4")
        found = [track for track in tracks(name) if track["codec_type"] != "data"]
        assert " ".join(track["codec_name"] for track in found) == codecs
        assert [track["tags"]["language"] for track in found[1:4]] == ["eng", "fra", "deu"]
        assert found[2]["channels"] == 6
        chapters = probe(name, "-show_chapters")["chapters"]
        assert [chapter["tags"]["title"] for chapter in chapters] == ["Part 0", "Part 15"]
        assert probe(name, "-show_format")["format"]["tags"]["title"] == "Film"
        times = frame_times(name)
        assert beep_times(name) == pytest.approx([times[30]], abs=0.03)
        packets = probe(name, "-select_streams", "s:0", "-show_packets")["packets"]
        starts = [float(packet["pts_time"]) for packet in packets if int(packet["size"]) > 2]
        assert starts == pytest.approx(times[[10, 50]], abs=0.03)
        assert "Grüße" in subtitles_of(name, 0) and "Tschüs" in subtitles_of(name, 1)


@pytest.mark.sanitized
def test_a_part_keeps_the_subtitles_and_chapters_that_reach_into_it():
    make_film()
    convert("film.mkv", "out.mkv", "--start", 1, "--duration", 1.4, "--audio", "none")
    packets = probe("out.mkv", "-select_streams", "s:0", "-show_packets")["packets"]
    spans = [float(packet[key]) for packet in packets for key in ("pts_time", "duration_time")]
    assert spans == pytest.approx([0, 0.6, 1, 0.4], abs=0.02)
    chapters = probe("out.mkv", "-show_chapters")["chapters"]
    assert [float(chapter["end_time"]) for chapter in chapters] == pytest.approx([0.5, 1.4], abs=0.02)


def test_numbered_pictures_go_out_and_come_back(backend):
    ffmpeg(f"{moving(12, '64x48', pixels='rgb24')} -c:v png in.mov")
    convert("in.mov", "50%d/f%04d.png", "--format-option", "start_number=100", "--backend", backend)
    assert sorted(os.listdir("50%d")) == [f"f{number:04}.png" for number in range(100, 112)]
    refused("convert", "in.mov", "50%d/f%04d.png", status=2, says="'50%d/f0100.png' exists")
    refused("convert", "50%d/f%04d.png", "50%d/f%04d.png", "--overwrite", status=2, says="is the input")
    refused("convert", "50%d/f%05d.png", "out.mkv", status=1, says="number of digits")
    convert("50%d/f%04d.png", "out.mkv", *LOSSLESS, "--backend", backend)
    assert np.array_equal(samples("out.mkv", "rgb24"), samples("in.mov", "rgb24"))
    convert("in.mov", "%d.jpg", "--fps", "25/4")
    assert len(list(Path().glob("*.jpg"))) == 3


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.ts", "in.avi"])
@pytest.mark.parametrize("harm", ["cut", "scrambled"])
@pytest.mark.sanitized
def test_a_damaged_video_gives_all_that_can_be_decoded(backend, name, harm):
    ffmpeg(f"{moving(60)} {beep(1, 2.4)} {X264} -g 10 -c:a aac -movflags faststart", name)
    data = bytearray(Path(name).read_bytes())
    packet = probe(name, "-select_streams", "v", "-show_packets")["packets"][30]
    middle = int(packet["pos"]) + int(packet["size"]) // 2
    rest = b"" if harm == "cut" else random.Random(1).randbytes(5000) + data[middle + 5000:]
    Path(name).write_bytes(data[:middle] + rest)
    done = framelathe("convert", name, "out.mp4", "--backend", backend, "--stats", "-", status=3)
    assert name == "in.mp4" or not re.search("Invalid data|part of a", done.stderr), "only the decoder has noticed"
    assert "frames were read" in done.stderr and json.loads(done.stdout)["damage"]
    assert frame_count("out.mp4") >= frame_count(name) - 1 >= 28
    assert harm == "cut" or frame_times("out.mp4")[-1] > 2.3


@pytest.mark.parametrize("name, status", [("in.jpg", 3), ("in.png", 1)])
@pytest.mark.sanitized
def test_half_a_picture_is_no_success(name, status):
    make_picture(name, "320x240", "yuvj420p" if name == "in.jpg" else "rgb24")
    os.truncate(name, os.path.getsize(name) // 2)
    framelathe("convert", name, "out.png", status=status)
    assert Path("out.png").exists() == (status == 3)


@pytest.mark.parametrize("name, width, height", [("a.png", 40000, 10), ("a.png", 30000, 30000), ("a.y4m", 20000, 20000),
                                                 ("a.pgm", 70000, 70000)])
@pytest.mark.sanitized
def test_a_picture_past_the_limit_is_refused_before_its_memory_is_taken(name, width, height):
    Path(name).write_bytes({
        "a.png": b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", struct.pack(">IIBB3x", width, height, 8, 2)) +
                 png_chunk(b"IDAT", zlib.compress(bytes(2000000))) + png_chunk(b"IEND", b""),
        "a.y4m": f"YUV4MPEG2 W{width} H{height} F25:1 C420\nFRAME\n".encode() + bytes(999),
        "a.pgm": f"P5 {width} {height} 255\n".encode() + bytes(999)}[name])
    assert "32768" in refused("convert", name, "out.png", status=1, says=f"{width}x{height}")


@pytest.mark.long
def test_a_16k_picture_works(backend):
    values = np.zeros((8640, 15360), np.uint8)
    values[-1, -1] = 90
    Path("in.pgm").write_bytes(b"P5 15360 8640 255\n" + values.tobytes())
    convert("in.pgm", "out.pgm", "-f", "box", "--backend", backend)
    result = np.frombuffer(Path("out.pgm").read_bytes()[-values.size:], np.uint8).reshape(values.shape)
    assert result[-2:, -2:].tolist() == [[10, 20], [20, 40]] and np.count_nonzero(result) == 4
    os.remove("in.pgm")
    os.remove("out.pgm")
