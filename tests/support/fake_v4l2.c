/* Preloaded into the program, this plays the driver of a 320x180 camera at /dev/video-fake. Its every frame
 * is the file "frame" in the working folder, a JPEG or else YUYV; without that file the camera is unplugged.
 */
#undef _FILE_OFFSET_BITS /* Or the headers would rename the functions that are defined here. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"

enum { WIDTH = 320, HEIGHT = 180, FPS = 25, BUFFERS = 32, BUFFER_BYTES = 128 * 1024 };

static const char FRAME_FILE[] = "frame";
static atomic_ulong camera_inode;
static unsigned frame_bytes, pixels, frames_sent;
static double started;

int open64(const char *path, int flags, ...);
int ioctl(int fd, unsigned long request, ...);

static int plug_in(void)
{
    static uint8_t frame[BUFFER_BYTES];
    FILE *file = fopen(FRAME_FILE, "rbe");
    if (!file)
        return -1;
    frame_bytes = fread(frame, 1, sizeof frame, file);
    fclose(file);
    pixels = frame_bytes == WIDTH * HEIGHT * 2 ? V4L2_PIX_FMT_YUYV : V4L2_PIX_FMT_MJPEG;
    const int fd = memfd_create("camera", MFD_CLOEXEC);
    struct stat about;
    for (int i = 0; i < BUFFERS; i++)
        if (write(fd, frame, sizeof frame) < 0 || fstat(fd, &about) != 0)
            return -1;
    camera_inode = about.st_ino;
    frames_sent = 0;
    started = fl_now();
    return fd;
}

int open64(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const int mode = va_arg(arguments, int);
    va_end(arguments);
    if (strcmp(path, "/dev/video-fake") == 0)
        return plug_in();
    return ((int (*)(const char *, int, ...))dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}

static int give_frame(struct v4l2_buffer *buffer)
{
    const double due = started + (double)frames_sent / FPS;
    if (access(FRAME_FILE, F_OK) != 0)
        return ENODEV;
    if (fl_now() < due)
        return EAGAIN;
    buffer->index = frames_sent++ % BUFFERS;
    buffer->bytesused = frame_bytes;
    buffer->timestamp = (struct timeval){ fl_timespec(due).tv_sec, fl_timespec(due).tv_nsec / 1000 };
    return 0;
}

/* Returns an errno. */
static int answer(unsigned request, void *argument)
{
    struct v4l2_buffer *buffer = argument;
    switch (request) {
    case (unsigned)VIDIOC_QUERYCAP:
        *(struct v4l2_capability *)argument =
            (struct v4l2_capability){ .capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING };
        return 0;
    case (unsigned)VIDIOC_G_FMT:
    case (unsigned)VIDIOC_S_FMT:
        ((struct v4l2_format *)argument)->fmt.pix =
            (struct v4l2_pix_format){ WIDTH, HEIGHT, pixels, V4L2_FIELD_NONE };
        return 0;
    case (unsigned)VIDIOC_G_PARM:
        ((struct v4l2_streamparm *)argument)->parm.capture.timeperframe = (struct v4l2_fract){ 1, FPS };
        return 0;
    case (unsigned)VIDIOC_REQBUFS:
        ((struct v4l2_requestbuffers *)argument)->count = BUFFERS;
        return 0;
    case (unsigned)VIDIOC_QUERYBUF:
        buffer->length = BUFFER_BYTES;
        buffer->m.offset = buffer->index * BUFFER_BYTES;
        return 0;
    case (unsigned)VIDIOC_DQBUF:
        return give_frame(buffer);
    case (unsigned)VIDIOC_G_STD:
        return ENODATA;
    default:
        return 0;
    }
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    struct stat about;
    if (fstat(fd, &about) != 0 || about.st_ino != camera_inode)
        return (int)syscall(SYS_ioctl, fd, request, argument);
    errno = answer((unsigned)request, argument);
    return errno ? -1 : 0;
}
