/* An option's range and default in words, for help, refusals and the reference. */
#include "base/option.h"

#include <stdio.h>

fl_phrase fl_option_values(const fl_option *option)
{
    fl_error words = { "" };
    if (option->metric_suffix) {
        fl_error_set(&words, "%gk to %gM", option->min / 1e3, option->max / 1e6);
    } else if (option->type == FL_TYPE_INT || option->type == FL_TYPE_REAL) {
        fl_error_set(&words, "%.10g to %.10g", option->min, option->max);
    } else if (option->type == FL_TYPE_LENGTH) {
        fl_error_set(&words, "%.10g to %.10g pixels, or a share up to %d%%", option->min, option->max,
                     FL_MAX_PERCENT);
    } else if (option->type == FL_TYPE_POSITION) {
        fl_error_set(&words, "%.10g to %.10g pixels, a share up to 100%%, %s, %s or %s", option->min,
                     option->max, option->choices[0], option->choices[1], option->choices[2]);
    } else if (option->type == FL_TYPE_COLOUR) {
        fl_error_set(&words, "#rrggbb, #rrggbbaa, none, or a basic CSS name such as navy");
    } else if (option->type == FL_TYPE_TIME) {
        fl_error_set(&words, "seconds or hh:mm:ss.f%s", option->min > 0 ? ", more than 0" : "");
    } else if (option->type == FL_TYPE_SWITCH || option->type == FL_TYPE_MAYBE) {
        fl_error_set(&words, "true or false");
    } else if (option->type == FL_TYPE_CHOICE) {
        for (const char *const *choice = option->choices; *choice; choice++)
            fl_error_append(&words, "%s%s", *choice, !choice[1] ? "" : choice[2] ? ", " : " or ");
    }
    fl_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.159s", words.text);
    return phrase;
}

fl_phrase fl_option_default(const fl_option *option)
{
    fl_phrase phrase = { "" };
    if (option->initial_text)
        snprintf(phrase.text, sizeof phrase.text, "%s", option->initial_text);
    else if (option->type == FL_TYPE_CHOICE)
        snprintf(phrase.text, sizeof phrase.text, "%s", option->choices[(int)option->initial]);
    else if (option->type == FL_TYPE_SWITCH)
        snprintf(phrase.text, sizeof phrase.text, "%s", option->initial != 0 ? "true" : "false");
    else if (option->type == FL_TYPE_INT || option->type == FL_TYPE_REAL || option->type == FL_TYPE_LENGTH)
        snprintf(phrase.text, sizeof phrase.text, "%.10g", option->initial);
    return phrase;
}
