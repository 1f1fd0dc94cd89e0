#include "runner/progress.h"

#include "base/process.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double BAR_SECONDS = 0.2;
static const double LOG_SECONDS = 10;

struct progress progress_start(const char *label) {
    const bool terminal = isatty(STDERR_FILENO);
    const double now = process_clock();
    return (struct progress){.label = label,
                             .terminal = terminal,
                             .stage_began = now,
                             .next = now + (terminal ? BAR_SECONDS : LOG_SECONDS)};
}

static struct word time_left(double seconds) {
    return seconds < 100 ? text_word("%.0f s left", seconds + 0.5)
                         : text_word("%.0f min left", seconds / 60);
}

void progress_update(struct progress *p, const struct worker_status *status) {
    enum { BAR = 20 };
    const double now = process_clock();
    const uint64_t done = status->done;
    const uint64_t total = status->total;
    p->stage_began = done < p->done || !total ? now : p->stage_began;
    p->done = done;
    if (now < p->next) {
        return;
    }
    p->next = now + (p->terminal ? BAR_SECONDS : LOG_SECONDS);
    const double share = total && done <= total ? (double)done / (double)total : 0;
    struct message line = {{0}};
    if (p->terminal) {
        text_set(&line, "[%-*.*s] ", BAR, (int)(share * BAR), "####################");
    }
    text_add(&line, "%3.0f%%  %s  %s: %.40s", 100 * share,
             share > 0 ? time_left((now - p->stage_began) * (1 - share) / share).text : "",
             p->label, status->stage.text);
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    if (p->terminal) {
        fputc('\r', stderr);
        text_cut(line.text, window.ws_col ? MIN_OF(window.ws_col - 1U, sizeof line - 1) : 79);
    }
    text_print(stderr, line.text, false);
    fputs(p->terminal ? "\033[K" : "\n", stderr);
    p->drawn = p->terminal;
}

void progress_clear(struct progress *progress) {
    if (progress->drawn) {
        fputs("\r\033[K", stderr);
    }
}
