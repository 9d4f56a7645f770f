#include "base/proto.h"
#include "table/table.h"
#include "unit.h"

enum { PARTS = 500, FAILING_PART = 321 };

TEST(a_message_cut_inside_a_field_is_damaged) {
    /* 1: 300, 2: "hi", 3: 1.0 */
    Str message = STR("\x08\xac\x02\x12\x02hi\x19\0\0\0\0\0\0\xf0\x3f");
    for (size_t length = 0; length <= message.length; length++) {
        bool bad = false;
        for (Proto m = proto_open(str_head(message, length), &bad); proto_next(&m);) {
            if (m.field == 1) assert_int_equal(proto_uint(&m), 300);
            if (m.field == 2) assert_true(str_is(proto_bytes(&m), "hi"));
            if (m.field == 3) assert_true(proto_double(&m) == 1);
        }
        assert_int_equal(bad,
                         length != 0 && length != 3 && length != 7 && length != message.length);
    }
}

TEST(a_field_of_the_wrong_type_is_damage) {
    bool bad = false;
    assert_int_equal(proto_get_bytes(proto_open(STR("\x08\x7f"), &bad), 1).length, 0);
    assert_true(bad);
}

static bool read_numbers(const Table *table, size_t part, Batch *batch) {
    (void)table;
    for (size_t i = 0; i < 2; i++) *batch_add_row(batch) = cell_uint(2 * part + i);
    return part != FAILING_PART;
}

static bool expect_next(void *state, const Batch *batch, Str bytes) {
    (void)bytes;
    int64_t *next = state;
    for (size_t row = 0; row < batch->rows; row++)
        *next += batch_row(batch, row)->integer == *next ? 1 : PARTS;
    return true;
}

static int64_t rows_in_order(size_t threads, uint64_t limit) {
    Job job;
    job_start(&job);
    job.threads = threads;
    Table *table = table_new(&job, Table, read_numbers, PARTS);
    table_add_column(table, (Column){"n", TYPE_INT});
    table->row_limit = limit;
    int64_t next = 0;
    table_scan(table, (Visitor){.take = expect_next, .state = &next});
    job_end(&job);
    return next;
}

TEST(a_scan_keeps_order_and_stops_at_the_same_row_on_any_thread_count) {
    for (size_t threads = 1; threads <= 8; threads++) {
        assert_int_equal(rows_in_order(threads, UINT64_MAX), 2 * FAILING_PART);
        assert_int_equal(rows_in_order(threads, 7), 7);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_cut_inside_a_field_is_damaged),
        cmocka_unit_test(a_field_of_the_wrong_type_is_damage),
        cmocka_unit_test(a_scan_keeps_order_and_stops_at_the_same_row_on_any_thread_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
