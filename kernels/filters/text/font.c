#include "filters/text/font.h"

#include <fontconfig/fontconfig.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "filters/text/typesetter.h"

enum { MAX_FONT_BYTES = 128 << 20 };
/* A config's cameras, or a mosaic's cards, ask for one family many times in a row. Each search would take
 * longer than a frame, and each copy of the file most of a megabyte. */
static const double SHARING_SECONDS = 1;

typedef struct fl_shared_font {
    fl_font font;
    int holders;
    double found;
    char named[];
} shared_font;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Over the next, and every count of holders. */
static shared_font *latest;

static bool is_one_of(const char *word, const char *const *list)
{
    while (*list && strcasecmp(*list, word) != 0)
        list++;
    return *list != NULL;
}

static bool names_file(const char *named)
{
    const char *dot = strrchr(named, '.');
    return strchr(named, '/') ||
           (dot &&
            is_one_of(dot + 1, (const char *[]){ "ttf", "otf", "ttc", "otc", "woff", "woff2", "pfb", NULL }));
}

static fl_status read_font(fl_font *font, const char *path, fl_error *err)
{
    FL_TRY(fl_file_read(path, MAX_FONT_BYTES, &font->file, err));
    fl_typesetter *trial;
    const fl_status status = fl_typesetter_create(&trial, font, 16, err);
    if (status == FL_OK)
        fl_typesetter_destroy(trial);
    else
        fl_error_prefix(err, "'%s': ", path);
    return status;
}

/* fontconfig would answer a mistyped family with some other font. */
static bool is_installed(FcConfig *config, const char *family)
{
    if (is_one_of(family, (const char *[]){ "sans-serif", "sans", "serif", "monospace", "mono", NULL }))
        return true;
    FcPattern *wanted = FcPatternBuild(NULL, FC_FAMILY, FcTypeString, family, NULL);
    FcFontSet *found = wanted ? FcFontList(config, wanted, NULL) : NULL;
    const bool is_found = found && found->nfont > 0;
    if (found)
        FcFontSetDestroy(found);
    if (wanted)
        FcPatternDestroy(wanted);
    return is_found;
}

/* The family goes in apart from the styles, since fontconfig would read a dash in it as the start of a size.
 */
static FcPattern *best_match(FcConfig *config, const char *named)
{
    char family[256];
    const char *styles = strchrnul(named, ':');
    snprintf(family, sizeof family, "%.*s", (int)(styles - named), named);
    FcPattern *wanted = is_installed(config, family) ? FcNameParse((const FcChar8 *)styles) : NULL,
              *match = NULL;
    if (!wanted)
        return NULL;
    if (FcPatternAddString(wanted, FC_FAMILY, (const FcChar8 *)family) &&
        FcPatternAddBool(wanted, FC_OUTLINE, FcTrue) && FcConfigSubstitute(config, wanted, FcMatchPattern)) {
        FcResult result;
        FcDefaultSubstitute(wanted);
        match = FcFontMatch(config, wanted, &result);
    }
    FcPatternDestroy(wanted);
    return match;
}

static fl_status load_family(fl_font *font, const char *named, fl_error *err)
{
    /* Not the process's own, so that a reload finds a font that has just been installed. */
    FcConfig *config = FcInitLoadConfigAndFonts();
    FcPattern *match = config ? best_match(config, named) : NULL;
    FcChar8 *path;
    fl_status status;
    if (match && FcPatternGetString(match, FC_FILE, 0, &path) == FcResultMatch) {
        FcPatternGetInteger(match, FC_INDEX, 0, &font->index);
        status = read_font(font, (const char *)path, err);
    } else {
        status = fl_fail(
            err, FL_ERR_USAGE,
            "no font '%.60s' is installed; install one, such as fonts-dejavu-core, or name a font's file or "
            "a family that 'fc-list : family' shows",
            named);
    }
    if (match)
        FcPatternDestroy(match);
    if (config)
        FcConfigDestroy(config);
    return status;
}

/* With the lock held. */
static fl_status share_family(fl_font *font, const char *named, fl_error *err)
{
    if (!latest || strcmp(latest->named, named) != 0 || fl_now() - latest->found > SHARING_SECONDS) {
        FL_TRY(load_family(font, named, err));
        latest = malloc(sizeof *latest + strlen(named) + 1);
        if (!latest)
            return fl_fail_memory(err);
        *latest = (shared_font){ *font, .found = fl_now() };
        memcpy(latest->named, named, strlen(named) + 1);
    }
    *font = latest->font;
    font->shared = latest;
    latest->holders++;
    return FL_OK;
}

fl_status fl_font_load(fl_font *font, const char *named, const fl_surroundings *surroundings, fl_error *err)
{
    *font = (fl_font){ 0 };
    if (!names_file(named)) {
        pthread_mutex_lock(&lock);
        const fl_status status = share_family(font, named, err);
        pthread_mutex_unlock(&lock);
        return status;
    }
    char *path;
    FL_TRY(fl_surroundings_path(surroundings, named, &path, err));
    const fl_status status = read_font(font, path, err);
    free(path);
    return status;
}

void fl_font_free(fl_font *font)
{
    pthread_mutex_lock(&lock);
    if (!font->shared || --font->shared->holders == 0) {
        latest = latest == font->shared ? NULL : latest;
        free(font->file.data);
        free(font->shared);
    }
    pthread_mutex_unlock(&lock);
}
