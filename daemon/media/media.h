/* The media layer as a whole. */
#pragma once

/* Main thread, before any other starts. */
void fl_media_init(void);

/* The FFmpeg release in use. */
const char *fl_media_version(void);
