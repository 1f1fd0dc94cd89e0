#include "tests/unit.h"

#include "request/request.h"

#include <stdlib.h>

static const unsigned CHECK_GROUPS =
    GROUP_SUBJECT | GROUP_CONTRACT | GROUP_PLACE | GROUP_INPUTS | GROUP_RUN;

static void read_words(const struct strings *words, struct request *request) {
    struct options options = {0};
    struct message error;
    assert_true(options_parse(&options, words->count, words->at, CHECK_GROUPS, &error));
    assert_true(request_read(request, &options, true, &error));
    options_free(&options);
}

static void assert_prints(const struct request *request, const char *expected,
                          struct strings *words) {
    request_print(request, words);
    char *line = strings_quoted(words);
    assert_string_equal(line, expected);
    free(line);
}

TEST(a_request_prints_the_words_that_ask_for_it_again) {
    static const char *const rows[][2] = {
        {"check F32-to-F16 --seed=7 --round up --expr 'f(x)' --include a.h --include=b.h --quick",
         "check f32_to_f16 --expr 'f(x)' --include a.h --include b.h --round up --quick --seed 7"},
        {"check --range -1:1 --max-ulp 2 --unfused bf16_mulAdd --python x",
         "check bf16_fma --python x --unfused --max-ulp 2 --range -1:1"},
        {"check f32_to_e4m3 --library scalar", "check f32_to_e4m3 --library scalar"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct strings words[3] = {{0}};
        struct request first;
        struct request second;
        struct message error;
        assert_true(strings_split(&words[0], rows[i][0], &error));
        read_words(&words[0], &first);
        assert_prints(&first, rows[i][1], &words[1]);
        read_words(&words[1], &second);
        assert_prints(&second, rows[i][1], &words[2]);
        assert_int_equal(contract_changes(&first.contract, &second.contract), 0);
        assert_int_equal(first.domain.count, second.domain.count);
        request_free(&first);
        request_free(&second);
        for (size_t k = 0; k < COUNT_OF(words); k++) {
            strings_free(&words[k]);
        }
    }
}

RUN_TESTS(cmocka_unit_test(a_request_prints_the_words_that_ask_for_it_again))
