/* The adapters' source files, built into the program so that it needs no files beside it. */
#ifndef SUBJECTS_EMBEDDED_H
#define SUBJECTS_EMBEDDED_H

struct embedded_file {
    const char *name;
    const char *text;
};

/* Ended by a NULL name. */
extern const struct embedded_file embedded_files[];

#endif
