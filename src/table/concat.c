#include "table/concat.h"

typedef struct {
    NamedTable source;
    size_t first_part;
    size_t *columns; /* for each of our columns, the source's, or NOT_FOUND */
} Member;

typedef struct {
    Table table;
    Member *members;
    size_t count;
} ConcatTable;

static bool read_concat(const Table *table, size_t part, Batch *batch) {
    const ConcatTable *concat = (const ConcatTable *)table;
    size_t index = concat->count - 1;
    while (concat->members[index].first_part > part) index--;
    const Member *member = &concat->members[index];
    if (!table_read(member->source.table, part - member->first_part, batch)) return false;
    batch_rearrange(batch, member->columns, table->columns.count);
    Cell name = cell_cstr(member->source.name);
    for (size_t row = 0; row < batch->rows; row++) batch_row(batch, row)[0] = name;
    return true;
}

static void merge_columns(Table *table, Intern *names, const Table *source) {
    for (size_t i = 0; i < source->columns.count; i++) {
        const Column *column = &source->columns.items[i];
        size_t index = intern_add(names, &table->job->arena, str_of(column->name));
        if (index == table->columns.count) table_add_column(table, *column);
        Column *merged = &table->columns.items[index];
        merged->type = MAX(merged->type, column->type);
    }
}

Table *table_concat(Job *job, const NamedTable *sources, size_t count) {
    ConcatTable *concat = table_new(job, ConcatTable, read_concat, 0);
    Table *table = &concat->table;
    Intern names = {0};
    intern_add(&names, &job->arena, STR("report"));
    table_add_column(table, (Column){"report", TYPE_TEXT, .heading = true});
    for (size_t i = 0; i < count; i++) merge_columns(table, &names, sources[i].table);

    concat->members = arena_new(&job->arena, Member, count);
    concat->count = count;
    for (size_t i = 0; i < count; i++) {
        const Table *source = sources[i].table;
        size_t *columns = arena_new(&job->arena, size_t, table->columns.count);
        for (size_t j = 0; j < table->columns.count; j++) columns[j] = NOT_FOUND;
        for (size_t j = 0; j < source->columns.count; j++)
            columns[intern_find(&names, str_of(source->columns.items[j].name))] = j;
        concat->members[i] = (Member){sources[i], table->parts, columns};
        table->parts += source->parts;
    }
    return table;
}
