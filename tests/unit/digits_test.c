/* Our own ways to write numbers against printf, on seeded random input. */
#include "unit.h"

#include <stdio.h>

#include "base/human.h"
#include "base/number.h"

enum { ROUNDS = 200000 };

static uint64_t seed = 20261225;

static void check_whole(uint64_t value) {
    char ours[NUMBER_ROOM];
    char expected[NUMBER_ROOM];
    *number_write_uint(ours, value) = '\0';
    snprintf(expected, sizeof expected, "%llu", (unsigned long long)value);
    assert_string_equal(ours, expected);
}

TEST(whole_numbers_have_printfs_digits) {
    for (uint64_t value = 0; value < 20000; value++) check_whole(value);
    for (uint64_t power = 10, i = 1; i < 20; i++, power *= 10) {
        check_whole(power - 1);
        check_whole(power);
    }
    for (int i = 0; i < ROUNDS; i++) check_whole(next_random(&seed) >> i % 64);
}

TEST(billionths_are_printfs_without_their_last_zeros) {
    for (uint64_t i = 0, unit = 1; i<ROUNDS; i++, unit = unit> UINT32_MAX ? 1 : unit * 10) {
        uint64_t value = (next_random(&seed) >> i % 64) / unit * unit;
        char ours[NUMBER_ROOM];
        char expected[NUMBER_ROOM];
        *number_write_billionths(ours, value) = '\0';
        int end = snprintf(expected, sizeof expected, "%llu.%09llu",
                           (unsigned long long)value / 1000000000,
                           (unsigned long long)value % 1000000000);
        while (expected[end - 1] == '0') end--;
        expected[end - (expected[end - 1] == '.')] = '\0';
        assert_string_equal(ours, expected);
    }
}

TEST(rounded_numbers_have_printfs_digits) {
    static const double divisors[] = {1000, 1024, 10000, -997};
    Buf ours = {0};
    for (int i = 0; i < ROUNDS; i++) {
        double value = (double)(next_random(&seed) % 990000 >> i % 11) / divisors[i % 4];
        int digits = 3 + i % 7;
        char expected[NUMBER_ROOM];
        snprintf(expected, sizeof expected, "%.*g", digits, value);
        ours.length = 0;
        human_number(&ours, value, digits);
        assert_string_equal(buf_cstr(&ours), expected);
    }
    buf_free(&ours);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_numbers_have_printfs_digits),
        cmocka_unit_test(billionths_are_printfs_without_their_last_zeros),
        cmocka_unit_test(rounded_numbers_have_printfs_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
