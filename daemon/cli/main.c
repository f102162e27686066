#include <string.h>

#include "base/suggest.h"
#include "cli/command.h"
#include "media/media.h"
#include "service/systemd.h"

#ifdef FL_HAVE_CUDA
#define BUILD_KIND "with CUDA"
#else
#define BUILD_KIND "CPU only"
#endif

static const fl_command *const commands[] = {
    &fl_command_convert, &fl_command_run,     &fl_command_check, &fl_command_status,
    &fl_command_filters, &fl_command_devices, &fl_command_bench,
};

static void print_overview(FILE *stream)
{
    fputs("framelathe filters video on an NVIDIA GPU, or on the CPU where there is none.\n\nCommands:\n",
          stream);
    for (int i = 0; i < FL_COUNT(commands); i++)
        fprintf(stream, "  %-8s %-13s %s\n", commands[i]->name, commands[i]->operands, commands[i]->summary);
    fputs("\nTry:\n"
          "  framelathe convert in.mp4 out.mp4 -f gaussian=2,gray\n"
          "  framelathe convert demo:frames=150 demo.mp4 -f gaussian=4\n"
          "\n'framelathe COMMAND --help' tells more; --version prints the version.\n",
          stream);
}

static int dispatch(const char *name, char **words)
{
    static char *asking_for_help[] = { "--help", NULL };
    if (strcmp(name, "help") == 0 && words[0]) {
        name = words[0];
        words = asking_for_help;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
        return FL_EXIT_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        printf("framelathe %s (%s, FFmpeg %s)\n", FL_VERSION, BUILD_KIND, fl_media_version());
        return FL_EXIT_DONE;
    }
    fl_suggestion suggestion = { .typed = name };
    for (int i = 0; i < FL_COUNT(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i]->run(commands[i], words);
        fl_suggestion_offer(&suggestion, commands[i]->name);
    }
    fl_error err;
    fl_error_set(&err, "there is no command '%.60s'", name);
    fl_suggestion_append(&suggestion, &err);
    return fl_exit_with(FL_ERR_USAGE, &err);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return FL_EXIT_USAGE;
    }
    fl_systemd_set_up_log();
    fl_media_init();
    const int status = dispatch(argv[1], argv + 2);
    fl_error err;
    if (status == FL_EXIT_DONE && fflush(stdout) != 0)
        return fl_exit_with(fl_fail(&err, FL_ERR_IO, "cannot write to standard output: %m"), &err);
    return status;
}
