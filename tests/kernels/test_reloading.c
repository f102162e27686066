/* A reload must notice that a look-up table or a logo has changed under its name. */
#include "support/pictures.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static bool loads_the_same(const char *filter, const char *before, const char *after)
{
    const int file = memfd_create("reloaded", MFD_CLOEXEC);
    fl_chain chains[2] = { 0 };
    fl_error text;
    fl_error_set(&text, "%s=/proc/self/fd/%d", filter, file);
    for (int i = 0; i < 2; i++) {
        assert_true(lseek(file, 0, SEEK_SET) == 0 && ftruncate(file, 0) == 0 &&
                    dprintf(file, "%s", i ? after : before) > 0);
        load_chain(&chains[i], text.text);
    }
    close(file);
    const bool is_same = fl_chain_equal(&chains[0], &chains[1]);
    for (int i = 0; i < 2; i++)
        fl_chain_free(&chains[i]);
    return is_same;
}

static void a_reload_notices_a_changed_table(void **state)
{
    (void)state;
    const char *table = "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n";
    assert_true(loads_the_same("lut3d", table, "TITLE \"new\"\nLUT_1D_SIZE 2\n0 0 0\n1 1 1.0"));
    assert_false(loads_the_same("lut3d", table, "LUT_1D_SIZE 2\n0 0 0\n1 1 0.9\n"));
    assert_false(loads_the_same("lut3d", table, "LUT_1D_SIZE 2\nDOMAIN_MAX 1 1 2\n0 0 0\n1 1 1\n"));
}

static void a_reload_notices_a_changed_logo(void **state)
{
    (void)state;
    const char *logo = "P2\n2 2\n255\n255 0 0 9\n";
    assert_true(loads_the_same("overlay", logo, logo));
    assert_false(loads_the_same("overlay", logo, "P2\n2 2\n255\n255 0 0 99\n"));
    assert_false(loads_the_same("overlay", logo, "P2\n2 1\n255\n255 0\n"));
}

TEST_MAIN(cmocka_unit_test(a_reload_notices_a_changed_table),
          cmocka_unit_test(a_reload_notices_a_changed_logo))
