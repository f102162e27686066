/* The files of dashboard/, which the build compiles in. Private to this folder. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path, *type;
    const unsigned char *content;
    size_t bytes;
} fl_asset;

/* Ends with { 0 }. */
extern const fl_asset fl_dashboard[];
