/* Adds up the FP32 operations of every launch in a report: sum_column app.ncu-rep */
#include <nsift.h>
#include <nsift/arrow.h>
#include <stdio.h>

static double sum_of(const struct ArrowArray *column) {
    const uint8_t *valid = column->buffers[0];
    const double *values = column->buffers[1];
    double sum = 0;
    for (int64_t i = column->offset; i < column->offset + column->length; i++)
        if (!valid || valid[i / 8] >> i % 8 & 1) sum += values[i];
    return sum;
}

int main(int count, char **words) {
    if (count != 2) return NSIFT_USAGE;
    const char *query = "SELECT flops FROM roofline WHERE precision = 'fp32' AND level = 'dram'";
    const char *arguments[] = {"sql", "--query", query, "--", words[1], NULL};
    nsift_table *table = NULL;
    int status = nsift_read(arguments, &table);
    for (size_t i = 0; nsift_table_note(table, i); i++)
        fprintf(stderr, "%s\n", nsift_table_note(table, i));

    struct ArrowArrayStream stream;
    if (nsift_table_stream(table, &stream) == NSIFT_OK) {
        double sum = 0;
        for (struct ArrowArray rows; stream.get_next(&stream, &rows) == 0 && rows.release;
             rows.release(&rows))
            sum += sum_of(rows.children[0]);
        stream.release(&stream);
        printf("%.0f\n", sum);
    } else {
        fprintf(stderr, "%s\n", nsift_table_error(table));
    }
    nsift_table_free(table);
    return status;
}
