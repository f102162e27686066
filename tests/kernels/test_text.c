/* Users' text: chains on the way in, and log lines on the way out. */
#include "support/support.h"

#include <string.h>

#include "base/log.h"

static bool same_chain(const char *a, const char *b)
{
    fl_chain first = { 0 }, second = { 0 };
    assert_ok(fl_chain_parse(&first, a, &err));
    assert_ok(fl_chain_parse(&second, b, &err));
    const bool same = fl_chain_equal(&first, &second);
    fl_chain_free(&first);
    fl_chain_free(&second);
    return same;
}

static void spellings_of_one_chain_are_equal(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        "gaussian=2,gray",     "gaussian=2.0,gray,",  " gaussian = sigma = 2 ,\r\n gray ",
        "gaussian='2',gr\\ay", "gaussian=+2e0,,gray",
    };
    for (int i = 0; i < FL_COUNT(spellings); i++)
        assert_true(same_chain(spellings[i], "gaussian=sigma=2,gray"));
    assert_true(same_chain("gaussian", "gaussian=1"));
    assert_false(same_chain("gaussian=2", "gaussian=2.1"));
    assert_false(same_chain("gaussian,gray", "gray,gaussian"));
    assert_false(same_chain("gray,gray", "gray"));
}

static void assert_refused(const char *text, const char *message)
{
    fl_chain chain = { 0 };
    assert_int_equal(fl_chain_parse(&chain, text, &err), FL_ERR_USAGE);
    fl_chain_free(&chain);
    if (!strstr(err.text, message))
        fail_with("'%s' gives: %s", text, err.text);
}

static void mistakes_name_cause_and_cure(void **state)
{
    (void)state;
    assert_refused("gausian=2", "no filter 'gausian'; did you mean 'gaussian'?");
    assert_refused("hqdn3d=4", "no filter 'hqdn3d'; use 'denoise', whose options");
    assert_refused("grey", "did you mean 'gray'?");
    assert_refused("gaussian=sigm=2", "no option 'sigm'; did you mean 'sigma'?");
    assert_refused("gaussian=65", "gaussian.sigma is '65'; use 0.3 to 64");
    assert_refused("gaussian=nan", "use 0.3 to 64");
    assert_refused("gaussian=2px", "use 0.3 to 64");
    assert_refused("gaussian=", "use 0.3 to 64");
    assert_refused("gaussian='2,5'", "is '2,5'");
    assert_refused("gaussian=2,5", "decimals with a point");
    assert_refused("gaussian=2:3", "no option left for the value '3'");
    assert_refused("gaussian=2:sigma=3", "set twice");
    assert_refused("gaussian='2", "never closed");
    assert_refused("=2", "no filter ''");

    fl_error text = { "" };
    for (int i = 0; i <= FL_MAX_LINKS; i++)
        fl_error_append(&text, "gray,");
    assert_refused(text.text, "at most 64 filters");
    char long_word[5000] = { 0 };
    assert_refused(memset(long_word, 'x', sizeof long_word - 1), "too long");
}

static void logged_text_has_no_password_or_control_character(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "open rtsp://admin:s3cret@cam/main now", "open rtsp://admin:***@cam/main now" },
        { "rtsp://admin:a/b@c#d@cam:554/x", "rtsp://admin:***@cam:554/x" },
        { "http://cam:80/x?user=a&password=s3cret&size=2", "http://cam:80/x?user=a&password=***&size=2" },
        { "http://cam:80/x?pwd=ab@cd&size=2", "http://cam:***&size=2" },
        { "http://cam/x?pwd=ab:c@d", "http://cam/x?pwd=***" },
        { "rtsp://cam:554/main to a@b", "rtsp://cam:554/main to a@b" },
        { "two\nlines\033[2J", "two?lines?[2J" },
    };
    for (int i = 0; i < FL_COUNT(cases); i++) {
        char printable[100];
        fl_make_printable(printable, sizeof printable, cases[i][0]);
        assert_string_equal(printable, cases[i][1]);
    }
}

TEST_MAIN(cmocka_unit_test(spellings_of_one_chain_are_equal), cmocka_unit_test(mistakes_name_cause_and_cure),
          cmocka_unit_test(logged_text_has_no_password_or_control_character))
