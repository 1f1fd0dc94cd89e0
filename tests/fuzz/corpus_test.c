/* Replays the fuzzer's seeds and findings. A parser that breaks a rule aborts. */
#include "tests/fuzz/parsers.h"

#include "tests/unit.h"

#include <glob.h>

TEST(every_kept_input_is_handled) {
    static uint8_t bytes[1 << 16];
    glob_t found;
    assert_int_equal(glob("tests/fuzz/corpus/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "re");
        assert_non_null(file);
        puts(found.gl_pathv[i]);
        parse_bytes(bytes, fread(bytes, 1, sizeof bytes, file));
        assert_true(feof(file));
        fclose(file);
    }
    globfree(&found);
}

RUN_TESTS(cmocka_unit_test(every_kept_input_is_handled))
