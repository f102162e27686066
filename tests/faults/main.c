/* Runs the program's own main in a child, once for each line "KIND N LASTS FOLDER" on standard input. Forking
 * is many times quicker than loading libav anew. It answers with the child's exit
 * status (or minus its signal) and the count of calls that it made of that kind. The Nth fails, and if LASTS
 * is 1 so does every later one. */
#include "faults/faults.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HUNG_SECONDS = 60, CANNOT_RUN = 97 };

static const char *const kind_names[FAULT_KINDS] = { "allocation", "backend", "write", "kernel" };

static struct {
    fault_kind kind;
    long nth;
    bool lasts;
    atomic_long *calls; /* Shared with the parent. */
} fault = { FAULT_KINDS };

bool is_to_fail(fault_kind kind)
{
    if (kind != fault.kind)
        return false;
    const long call = atomic_fetch_add(fault.calls, 1) + 1;
    return call == fault.nth || (fault.lasts && call > fault.nth);
}

static bool redirect(int fd, const char *path, int flags)
{
    const int opened = open(path, flags, 0666);
    return opened >= 0 && dup2(opened, fd) >= 0 && close(opened) == 0;
}

static bool become_child(char *line)
{
    const char *kind = strsep(&line, " ");
    if (!line)
        return false;
    fault.nth = strtol(line, &line, 10);
    fault.lasts = strtol(line, &line, 10);
    line[strcspn(line, "\n")] = '\0';
    if (chdir(line + 1) != 0 || !redirect(STDIN_FILENO, "/dev/null", O_RDONLY) ||
        !redirect(STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT) ||
        !redirect(STDERR_FILENO, "stderr", O_WRONLY | O_CREAT))
        return false;
    alarm(HUNG_SECONDS);
    for (fault_kind named = 0; named < FAULT_KINDS; named++)
        if (strcmp(kind, kind_names[named]) == 0)
            fault.kind = named;
    return fault.kind != FAULT_KINDS;
}

WRAP(int, main, (int argc, char **argv))
{
    fault.calls = mmap(NULL, sizeof *fault.calls, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (char line[PATH_MAX]; fault.calls != MAP_FAILED && fgets(line, sizeof line, stdin);) {
        *fault.calls = 0;
        const pid_t child = fork();
        if (child == 0)
            return become_child(line) ? real_main(argc, argv) : CANNOT_RUN;
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0)
            return CANNOT_RUN;
        dprintf(STDOUT_FILENO, "%d %ld\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
                *fault.calls);
    }
    return 0;
}
