#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/human.h"
#include "base/number.h"
#include "base/plain.h"
#include "base/shorten.h"
#include "base/utf8.h"
#include "unit.h"

enum { TRIALS = 100000 };

TEST(doubles_read_back_to_the_same_value) {
    uint64_t seed = 1;
    for (int i = 0; i < TRIALS; i++) {
        union {
            uint64_t bits;
            double value;
        } number = {next_random(&seed)};
        char text[NUMBER_ROOM + 1];
        if (!isfinite(number.value)) continue;
        *number_write_double(text, number.value) = '\0';
        assert_true(strtod(text, NULL) == number.value);
    }
}

TEST(integers_of_every_length_match_printf) {
    uint64_t seed = 2;
    for (int i = 0; i < TRIALS; i++) {
        int64_t value = i ? (int64_t)next_random(&seed) / ((int64_t)1 << i % 63) : INT64_MIN;
        char ours[NUMBER_ROOM + 1];
        char theirs[NUMBER_ROOM];
        *number_write_int(ours, value) = '\0';
        snprintf(theirs, sizeof theirs, "%" PRId64, value);
        assert_string_equal(ours, theirs);
        int64_t back = 0;
        assert_true(number_parse_int(str_of(ours), &back) && back == value);
    }
}

TEST(only_decimal_numbers_parse) {
    static const char *const refused[] = {"",     "-",  ".",     "nan", "inf",
                                          "0x10", "1e", "1e999", "1,5", " 1"};
    double value = 0;
    uint64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(number_parse_double(str_of(refused[i]), &value));
    assert_true(number_parse_double(STR("-.5e1"), &value) && value == -5);
    assert_false(number_parse_uint(STR("18446744073709551616"), &count));
}

TEST(rounding_carries_into_the_next_prefix) {
    Arena arena = {0};
    assert_string_equal(human_text(&arena, 999.96e6, "byte/s"), "1 GB/s");
    assert_string_equal(human_text(&arena, 19005312, "ns"), "19.01 ms");
    assert_string_equal(human_text(&arena, 1234567.4, "cycle"), "1,234,567 cycle");
    arena_free(&arena);
}

TEST(kernel_names_lose_the_least_telling_parts_first) {
    static const struct {
        size_t width;
        const char *shown;
    } cases[] = {
        {50, "void ns::gemm<(int)16, a::b>(float *, int)"}, {30, "gemm<16, b>"}, {8, "gemm<16…"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buf text = {0};
        human_kernel(&text, str_of(cases[0].shown), cases[i].width);
        assert_string_equal(buf_cstr(&text), cases[i].shown);
        buf_free(&text);
    }
}

TEST(shortened_texts_fit_and_differ_just_when_the_names_do) {
    static const char *const pieces[] = {"a::", "b::", "<", ", ",      "(int)1",
                                         "é",   "漢",  "/", "kernel_", "(x)"};
    enum { NAMES = 150, NARROWEST = 6, WIDEST = 50 };
    uint64_t seed = 3;
    for (size_t width = NARROWEST; width < WIDEST; width++) {
        Arena arena = {0};
        Str names[NAMES];
        for (size_t i = 0; i < NAMES; i++) {
            Buf name = buf_in(&arena);
            buf_str(&name, i ? names[next_random(&seed) % i] : STR("void "));
            for (size_t more = next_random(&seed) % 4; more--;)
                buf_text(&name, pieces[next_random(&seed) % COUNT_OF(pieces)]);
            names[i] = buf_view(&name);
        }
        const Str *texts =
            (width % 2 ? shorten_paths : shorten_kernels)(&arena, names, NAMES, width);
        for (size_t i = 0; i < NAMES; i++) {
            assert_true(utf8_width(texts[i]) <= width);
            for (Str rest = texts[i]; rest.length;)
                assert_int_not_equal(utf8_take(&rest), UTF8_REPLACEMENT);
            for (size_t j = 0; j < i; j++)
                assert_int_equal(str_equal(texts[i], texts[j]), str_equal(names[i], names[j]));
        }
        arena_free(&arena);
    }
}

TEST(shortened_paths_keep_the_file_and_the_folder_that_differs) {
    const Str paths[] = {STR("/home/me/before/build/release/profiles/run.cu"),
                         STR("/home/me/after/build/release/profiles/run.cu")};
    Arena arena = {0};
    const Str *texts = shorten_paths(&arena, paths, COUNT_OF(paths), 20);
    assert_true(str_contains(texts[0], "before") && str_ends(texts[0], "/run.cu"));
    assert_true(str_contains(texts[1], "after") && str_ends(texts[1], "/run.cu"));
    arena_free(&arena);
}

TEST(controls_and_stray_bytes_become_visible) {
    Buf text = {0};
    utf8_visible(&text, STR("\x1b[2J\xc2\x9b\xc0\x80\xed\xa0\x80é\xf0\x9f"));
    assert_string_equal(buf_cstr(&text), "\\x1b[2J\\x9b�����é��");
    buf_free(&text);
}

TEST(the_fast_scan_stops_where_a_plain_loop_does) {
    enum { LONGEST = 40 };
    for (size_t length = 1; length <= LONGEST; length++) {
        for (size_t at = 0; at < length; at++) {
            for (int byte = 0; byte < 256; byte++) {
                char bytes[] = "abcdefghij klmnop~!#abcdefghij klmnop~!#";
                bytes[at] = (char)byte;
                Str text = {bytes, length};
                bool control = byte < ' ' || byte > '~';
                bool named = byte == ',' || byte == '"';
                assert_int_equal(plain_length(text, ',', '"'), control || named ? at : length);
                assert_int_equal(ascii_length(text, ',', '"'), byte > 0x7F || named ? at : length);
                assert_int_equal(plain_lines_length(text), control && byte != '\n' ? at : length);
            }
        }
    }
}

TEST(valid_text_may_hold_any_character) {
    assert_true(utf8_is_valid((Str){"a\0μ→\xef\xbf\xbd\xf0\x9f\x98\x80", 14}));
    assert_false(utf8_is_valid((Str){"a\0μ→\xef\xbf\xbd\xf0\x9f\x98\x80", 13}));
    assert_int_equal(utf8_plain_length(STR("μs\"x"), '"', 0), 3);
    assert_int_equal(utf8_plain_length(STR("μs\xc0\x80"), '"', 0), 3);
    assert_true(utf8_lines_are_visible(STR("a μs\nb→")));
    assert_false(utf8_lines_are_visible(STR("a\n\xc2\x9b")));
    assert_false(utf8_lines_are_visible(STR("a\r\nb")));
    assert_false(utf8_lines_are_visible(STR("a\xff")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(doubles_read_back_to_the_same_value),
        cmocka_unit_test(integers_of_every_length_match_printf),
        cmocka_unit_test(only_decimal_numbers_parse),
        cmocka_unit_test(rounding_carries_into_the_next_prefix),
        cmocka_unit_test(kernel_names_lose_the_least_telling_parts_first),
        cmocka_unit_test(shortened_texts_fit_and_differ_just_when_the_names_do),
        cmocka_unit_test(shortened_paths_keep_the_file_and_the_folder_that_differs),
        cmocka_unit_test(controls_and_stray_bytes_become_visible),
        cmocka_unit_test(the_fast_scan_stops_where_a_plain_loop_does),
        cmocka_unit_test(valid_text_may_hold_any_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
