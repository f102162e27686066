#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

/* Levenshtein's distance, ignoring case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int row[LONGEST_NAME + 1] = { 0 };
    for (int j = 0; j <= b_length; j++)
        row[j] = j;
    for (int i = 1; i <= a_length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            const int replace =
                diagonal + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = fl_min(replace, fl_min(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

void fl_suggestion_offer(fl_suggestion *suggestion, const char *candidate)
{
    fl_error_append(&suggestion->all, "%s%s", suggestion->all.text[0] ? ", " : "", candidate);

    const int typed_length = (int)strnlen(suggestion->typed, LONGEST_NAME);
    const int length = (int)strnlen(candidate, LONGEST_NAME);
    const int distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    const bool abbreviated = typed_length >= 3 && strncmp(suggestion->typed, candidate, typed_length) == 0;
    const bool close = abbreviated || distance <= (length + 2) / 3;
    if (close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void fl_suggestion_append(const fl_suggestion *suggestion, fl_error *err)
{
    if (suggestion->best)
        fl_error_append(err, "; did you mean '%s'?", suggestion->best);
    else if (suggestion->all.text[0])
        fl_error_append(err, "; use one of: %s", suggestion->all.text);
    else
        fl_error_append(err, "; there are none to set");
}
