/* libFuzzer's entry points. It leaves flags with two dashes to us: --target=NAME and --scratch=FOLDER. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "scratch.h"

int LLVMFuzzerInitialize(const int *argc, char **const *argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct {
    const char *name;
    void (*run)(fuzz_input input);
} targets[] = {
    { "caption", fuzz_caption }, { "chain", fuzz_chain },     { "config", fuzz_config },
    { "cube", fuzz_cube },       { "media", fuzz_media },     { "names", fuzz_names },
    { "option", fuzz_option },   { "polygon", fuzz_polygon }, { "url", fuzz_url },
    { "zone", fuzz_zone },
};

static void (*run_target)(fuzz_input input);

static const char *flag_value(int argc, char *const *argv, const char *flag)
{
    for (int i = 1; i < argc; i++)
        if (strncmp(argv[i], flag, strlen(flag)) == 0)
            return argv[i] + strlen(flag);
    return "";
}

int LLVMFuzzerInitialize(const int *argc, char **const *argv)
{
    for (int i = 0; i < FL_COUNT(targets); i++)
        if (strcmp(targets[i].name, flag_value(*argc, *argv, "--target=")) == 0)
            run_target = targets[i].run;
    REQUIRE(run_target);
    fuzz_scratch_set(flag_value(*argc, *argv, "--scratch="));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    fuzz_confine(true);
    run_target((fuzz_input){ data, size, text });
    fuzz_confine(false);
    free(text);
    return 0;
}
