"""The ring and single filters, with no codec in the way."""
import json
import struct
import sys

from benchmarks.bench import CHAIN, HD, UHD, Bench, medians, output_of, seconds_of


def ring(bench: Bench) -> None:
    for size in (HD, UHD):
        ours = bench.ours("ring", "gaussian=2", "yuv420p", size)
        work = f"pipeline from pinned memory, {size}"
        bench.row(work, ours["fps"], "the link, both ways", bench.peer("link_ceiling", size)["fps"], "fps", 0.85)
        bench.row(work, ours["fps"], "allocating for each frame", bench.peer("allocate_per_frame", size)["fps"],
                  "fps", 7)
        print(f"  an upload runs during {ours['download_during_upload']:.0%} of download time and "
              f"{ours['filter_during_upload']:.0%} of filter time; four frames in a row, in microseconds:")
        for frame in range(4):
            marks = [ours[f"mark_{frame}_{mark}"] for mark in range(6)]
            print("    upload {:5.0f}-{:<5.0f} filter {:5.0f}-{:<5.0f} download {:5.0f}-{:<5.0f}".format(*marks))
    bench.row("the same with the whole chain, 1080p to 720p", bench.ours("ring", CHAIN, "yuv420p", HD)["fps"],
              "the link, both ways", bench.peer("link_ceiling_scaled", HD)["fps"], "fps", 0.6)


def kernels(bench: Bench) -> None:
    for work, workload, chain, pixels, peer, bar in [
        ("gaussian=2, 4K plane", "kernel", "gaussian=2", "gray", "npp_gaussian_13", 7),
        ("box 3x3, 4K plane", "kernel", "box=1", "gray", "npp_box_3", 1.3),
        ("box 31x31, 4K plane", "kernel", "box=15", "gray", "npp_box_31", 50),
        ("integral image, 4K plane", "integral", "", "gray", "npp_integral", 4),
        ("packed RGB to gray, 4K", "kernel", "gray", "rgb24", "npp_rgb_to_gray", 1),
        ("Lanczos to 2/3, 4K plane", "kernel", "scale=2560:1440:lanczos", "gray", "npp_lanczos", 2),
        ("median 3x3, 4K plane", "kernel", "median=1", "gray", "npp_median_3", 3),
        ("edges, 4K plane", "kernel", "edges", "gray", "npp_sobel_twice", 1),
    ]:
        bench.row(work, bench.ours(workload, chain, pixels, UHD)["us"], peer.replace("_", " "),
                  bench.peer(peer, UHD)["us"], "us", bar)
    bench.row("color, 4K plane", bench.ours("kernel", "color=contrast=1.1:gamma=1.2", "gray", UHD)["us"], "a copy",
              bench.copy(UHD), "us", 1 / 1.3)
    for size in ("512x512", UHD):
        blur = bench.peer("blur_3x3", size)
        bench.row(f"box 3x3 in the cache, {size}", blur["direct_us"], "through shared memory", blur["shared_us"], "us")


def filters(bench: Bench) -> None:
    """Each at its defaults, with what it needs to have any work."""
    cube, logo = bench.scratch / "warm.cube", bench.scratch / "logo.png"
    steps = [step / 32 for step in range(33)]
    rows = (f"{r ** 0.9} {g} {b ** 1.1}\n" for b in steps for g in steps for r in steps)
    cube.write_text("LUT_3D_SIZE 33\n" + "".join(rows))
    output_of(bench.options.ffmpeg, "-f", "lavfi", "-i", "testsrc2=size=400x200:alpha=160,format=rgba",
              "-frames:v", 1, logo)
    needs = {"color": "=contrast=1.1:saturation=1.2", "crop": "=1280:720", "deinterlace": "=when=always",
             "lut3d": f"={cube}", "mask": "=0.6 0 1 0 1 0.5 0.6 0.4", "overlay": f"={logo}", "pad": "=2048:1152",
             "rotate": "=90", "scale": "=1280", "text": "=camera %F %T"}
    names = [each["name"] for each in json.loads(output_of(bench.program, "filters", "--json"))["filters"]]
    chain = ",".join(name + needs.get(name, "") for name in names if name != "tonemap")
    times = bench.ours("each", chain, "yuv420p", HD) | bench.ours("each", "tonemap", "yuv420p10le", HD)
    copy = bench.copy("1920x1620")
    for name in names:
        limit = 1000 if name in ("tv", "bilateral") else 100
        bench.misses += times[name] >= limit
        print(f"{name + ', 1080p 4:2:0':<44}{times[name]:>10.1f} us  {'a copy of the frame':<32}{copy:>10.1f} "
              f"{copy / times[name]:>7.2f}x  bar {limit} us: {'met' if times[name] < limit else 'MISSED'}; "
              f"{times[name + '_on_cpu'] / 1e3:.2f} ms on the CPU", flush=True)


def iterations(bench: Bench) -> None:
    field = "8192x4096"
    for work, chain, size, peer, bar in [
        ("100 iterations of box 3x3", "box=1:100", "946x946", "npp_box_3_100_times", 3),
        ("100 iterations of tv", "tv=0.1:100", "946x946", "tv_launch_per_iteration", 1.5),
        ("100 wave steps on doubles", "wave=100:precision=double:excite=pluck:show=field", field,
         "wave_launch_per_step", 2.5),
    ]:
        bench.row(f"{work}, {size}", bench.ours("kernel", chain, "gray", size)["us"], peer.replace("_", " "),
                  bench.peer(peer, size)["us"], "us", bar)
    rows = bench.peer("wave_rows", field)
    bench.row("  the steps alone, on pitched rows", rows["pitched_us"], "on linear rows", rows["linear_us"], "us", 0.97)


def pictures(bench: Bench) -> None:
    largest = "7680x4320"
    ours, peer = bench.ours("pictures", "gaussian=2", "rgb24", largest), bench.peer("allocate_per_picture", largest)
    bench.row("eight RGB pictures, 720p to 8K, blurred", ours["us"] / 1e3, "allocating for each", peer["us"] / 1e3,
              "ms", 5)
    bench.count("  allocations after a lane's largest", ours["allocations"])
    print(f"  the first eight, for which the lanes reserve their memory: {ours['first_us'] / 1e3:.1f} ms")

    colour, gray = bench.scratch / "colour.bmp", bench.scratch / "gray.bmp"
    output_of(bench.options.ffmpeg, "-f", "lavfi", "-i", "testsrc=size=800x600", "-frames:v", 1, colour)
    theirs, own = medians(21, lambda: seconds_of(bench.options.ffmpeg, "-y", "-i", colour, "-pix_fmt", "gray", gray),
                          lambda: seconds_of(bench.program, "convert", colour, gray, "-f", "gray", "--overwrite"))
    if struct.unpack_from("<iiHH", gray.read_bytes(), 18) != (800, 600, 1, 8):
        sys.exit("framelathe did not make a gray BMP")
    bench.row("800x600 BMP to gray, the whole command", own * 1e3, "ffmpeg", theirs * 1e3, "ms", 1)
