#include "runner/progress.h"

#include "subjects/process/caller.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double BAR_SECONDS = 0.2;
static const double LOG_SECONDS = 10;

struct progress progress_start(const char *label) {
    const bool terminal = isatty(STDERR_FILENO);
    const double now = process_clock();
    const double first_line = caller_reads_errors() ? INFINITY : LOG_SECONDS;
    return (struct progress){.label = label,
                             .terminal = terminal,
                             .stage_began = now,
                             .next = now + (terminal ? BAR_SECONDS : first_line)};
}

static struct word time_left(double seconds) {
    return seconds < 100 ? text_word("%.0f s left", seconds + 0.5)
                         : text_word("%.0f min left", seconds / 60);
}

/* Draws over the last bar, cut to the terminal's width. */
static void draw_bar(double share, const char *text) {
    enum { BAR = 20, USUAL_COLUMNS = 80 };
    struct message line;
    text_set(&line, "[%-*.*s] %s", BAR, (int)(share * BAR), "####################", text);
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const size_t columns = window.ws_col ? window.ws_col : USUAL_COLUMNS;
    text_cut(line.text, MIN_OF(columns, sizeof line.text) - 1);
    fputc('\r', stderr);
    text_print(stderr, line.text, false);
    fputs("\033[K", stderr);
}

void progress_update(struct progress *p, const struct worker_status *status) {
    const double now = process_clock();
    const uint64_t done = status->done;
    const uint64_t total = status->total;
    const bool new_stage = done < p->done || total == 0;
    if (new_stage) {
        p->stage_began = now;
    }
    p->done = done;
    if (now < p->next) {
        return;
    }
    p->next = now + (p->terminal ? BAR_SECONDS : LOG_SECONDS);
    const double share = total && done <= total ? (double)done / (double)total : 0;
    struct word left = {""};
    if (share > 0) {
        left = time_left((now - p->stage_began) * (1 - share) / share);
    }
    struct message line;
    text_set(&line, "%3.0f%%  %s  %s: %.40s", 100 * share, left.text, p->label, status->stage.text);
    if (p->terminal) {
        draw_bar(share, line.text);
        p->drawn = true;
    } else {
        text_print(stderr, line.text, false);
        fputc('\n', stderr);
    }
}

void progress_clear(struct progress *progress) {
    if (progress->drawn) {
        fputs("\r\033[K", stderr);
    }
}
