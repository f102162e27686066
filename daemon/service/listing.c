#include "service/listing.h"

#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/log.h"

const fl_option fl_folder_keys[] = {
    { FL_OPTION_TEXT(fl_folder_spec, extension), .initial_text = "each file's own", .flag = "extension",
      .value_name = "EXT", .help = "For a folder: the results' type, such as png or mp4" },
    { FL_OPTION_SWITCH(fl_folder_spec, recursive), .flag = "recursive",
      .help = "For a folder: its subfolders too" },
    { FL_OPTION_SWITCH(fl_folder_spec, skip_existing), .flag = "skip-existing",
      .help = "For a folder: pass over files whose result is there already" },
    { 0 },
};

/* By name, since libavformat finds pictures in fonts, archives and text too. */
static bool is_media_name(const char *path)
{
    static const char known[] = " apng avif bmp dpx exr gif heic jfif jp2 jpe jpeg jpg jxl pam pbm pgm png "
                                "pnm ppm qoi tga tif tiff webp"
                                " 264 265 3gp asf avi dv flv h264 h265 hevc m2ts m4v mjpeg mjpg mkv mov mp4 "
                                "mpeg mpg mts mxf nut ogv ts vob webm wmv y4m ";
    const char *dot = strrchr(path, '.');
    char word[16];
    return dot && !strchr(dot, ' ') && snprintf(word, sizeof word, " %s ", dot + 1) < (int)sizeof word &&
           strcasestr(known, word);
}

bool fl_is_folder(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

static fl_status check_request(const fl_pipeline_spec *spec, const fl_folder_spec *folder, fl_error *err)
{
    const char *url = spec->outputs[0].url;
    struct stat file;
    if (folder->skip_existing && spec->outputs[0].overwrite)
        return fl_fail(err, FL_ERR_USAGE, "--skip-existing and --overwrite contradict each other; keep one");
    if (folder->extension && strchr(folder->extension, '/'))
        return fl_fail(err, FL_ERR_USAGE, "--extension is '%.60s'; use one such as png or mp4",
                       folder->extension);
    if (strcmp(url, "null:") != 0 && !fl_is_folder(url) &&
        (!fl_url_is_path(url) || stat(url, &file) == 0 || is_media_name(url)))
        return fl_fail(
            err, FL_ERR_USAGE,
            "the input is a folder and '%s' is not; name a folder for the results, or make one video of "
            "numbered pictures with an input like frames/%%04d.png",
            url);
    return FL_OK;
}

static char *output_for(const char *relative, const char *url, const char *extension)
{
    if (strcmp(url, "null:") == 0)
        return strdup(url);
    const char *dot = strrchr(relative, '.');
    char *path;
    extension = extension ? extension + (*extension == '.') : dot + 1;
    return asprintf(&path, "%s%s%.*s.%s", url, url[strlen(url) - 1] == '/' ? "" : "/", (int)(dot - relative),
                    relative, extension) < 0
               ? NULL
               : path;
}

static fl_status add_file(fl_folder_listing *listing, const char *path, const fl_pipeline_spec *spec,
                          const fl_folder_spec *folder, fl_error *err)
{
    struct stat file = { 0 };
    /* A broken link is listed, and fails later with its reason. */
    if ((stat(path, &file) == 0 && !S_ISREG(file.st_mode)) || !is_media_name(path)) {
        listing->counts.not_media += !S_ISDIR(file.st_mode);
        return FL_OK;
    }
    fl_listed_file *files =
        fl_with_room(listing->files, listing->count, &listing->capacity, sizeof(fl_listed_file));
    if (!files)
        return fl_fail_memory(err);
    listing->files = files;
    const char *relative = path + strlen(spec->input.url);
    fl_listed_file *added = &listing->files[listing->count++];
    *added = (fl_listed_file){
        strdup(path), output_for(relative + strspn(relative, "/"), spec->outputs[0].url, folder->extension),
        file.st_dev, file.st_ino
    };
    return added->input && added->output ? FL_OK : fl_fail_memory(err);
}

/* Hidden files and links to folders are passed over, and so is the folder of results. */
static fl_status walk(fl_folder_listing *listing, const fl_pipeline_spec *spec, const fl_folder_spec *folder,
                      fl_error *err)
{
    struct stat results = { 0 };
    const bool results_exist = stat(spec->outputs[0].url, &results) == 0;
    FTS *tree =
        fts_open((char *[]){ spec->input.url, NULL }, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    fl_status status = tree ? FL_OK : fl_fail_memory(err);
    for (FTSENT *entry; status == FL_OK && (entry = fts_read(tree));) {
        const bool is_hidden = entry->fts_name[0] == '.';
        if (entry->fts_info == FTS_D && entry->fts_level > 0) {
            if (!folder->recursive || is_hidden ||
                (results_exist && entry->fts_statp->st_dev == results.st_dev &&
                 entry->fts_statp->st_ino == results.st_ino))
                fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
            fl_error_set(err, "cannot read '%s': %s; check its permissions", entry->fts_path,
                         strerror(entry->fts_errno));
            if (entry->fts_level == 0)
                status = FL_ERR_IO;
            else
                fl_log(FL_LOG_ERROR, NULL, "%s", err->text);
            listing->counts.failed++;
        } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP && !is_hidden) {
            status = add_file(listing, entry->fts_path, spec, folder, err);
        }
    }
    if (tree)
        fts_close(tree);
    return status;
}

static int by_identity(const void *a, const void *b)
{
    const fl_listed_file *left = a, *right = b;
    if (left->device != right->device)
        return left->device < right->device ? -1 : 1;
    return (left->inode > right->inode) - (left->inode < right->inode);
}

static int by_output(const void *a, const void *b)
{
    const fl_listed_file *left = a, *right = b;
    const int order = strcmp(left->output, right->output);
    return order ? order : strcmp(left->input, right->input);
}

/* The files are in order of identity. */
static fl_status spare_inputs(const fl_folder_listing *listing, const char *path, fl_error *err)
{
    struct stat file;
    if (!path || !fl_url_is_path(path) || stat(path, &file) != 0)
        return FL_OK;
    const fl_listed_file key = { .device = file.st_dev, .inode = file.st_ino };
    if (bsearch(&key, listing->files, listing->count, sizeof key, by_identity))
        return fl_fail(err, FL_ERR_USAGE, "'%s' is an input, which is never written to; choose another place",
                       path);
    return FL_OK;
}

static fl_status refuse_clashes(fl_folder_listing *listing, const fl_pipeline_spec *spec, bool skips,
                                fl_error *err)
{
    fl_listed_file *files = listing->files;
    qsort(files, listing->count, sizeof *files, by_identity);
    FL_TRY(spare_inputs(listing, spec->stats, err));
    FL_TRY(spare_inputs(listing, spec->events, err));
    for (int i = 0; !skips && i < listing->count; i++)
        FL_TRY(spare_inputs(listing, files[i].output, err));

    qsort(files, listing->count, sizeof *files, by_output);
    for (int i = 0; i < listing->count && fl_url_is_path(files[i].output); i++) {
        struct stat file;
        if (i > 0 && strcmp(files[i - 1].output, files[i].output) == 0)
            return fl_fail(err, FL_ERR_USAGE,
                           "'%s' and '%s' would both become '%s'; rename one, or leave --extension out",
                           files[i - 1].input, files[i].input, files[i].output);
        if (!skips && !spec->outputs[0].overwrite && lstat(files[i].output, &file) == 0)
            return fl_fail(err, FL_ERR_USAGE,
                           "'%s' exists; add --skip-existing or --overwrite, or choose another folder",
                           files[i].output);
    }
    return FL_OK;
}

static void drop_existing(fl_folder_listing *listing)
{
    int kept = 0;
    for (int i = 0; i < listing->count; i++) {
        const fl_listed_file listed = listing->files[i];
        struct stat file;
        if (fl_url_is_path(listed.output) && lstat(listed.output, &file) == 0) {
            free(listed.input);
            free(listed.output);
        } else {
            listing->files[kept++] = listed;
        }
    }
    listing->counts.skipped = listing->count - kept;
    listing->count = kept;
}

fl_status fl_folder_list(fl_folder_listing *listing, const fl_pipeline_spec *spec,
                         const fl_folder_spec *folder, fl_error *err)
{
    *listing = (fl_folder_listing){ 0 };
    FL_TRY(check_request(spec, folder, err));
    FL_TRY(walk(listing, spec, folder, err));
    if (listing->count == 0)
        return fl_fail(err, FL_ERR_IO, "there is no picture or video in '%s'; check the path%s",
                       spec->input.url, folder->recursive ? "" : ", or add --recursive for its subfolders");
    FL_TRY(refuse_clashes(listing, spec, folder->skip_existing, err));
    if (folder->skip_existing)
        drop_existing(listing);
    return FL_OK;
}

void fl_folder_listing_free(fl_folder_listing *listing)
{
    for (int i = 0; i < listing->count; i++) {
        free(listing->files[i].input);
        free(listing->files[i].output);
    }
    free(listing->files);
}
