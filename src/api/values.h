/* Reading the values of options. Each is an Option's `set`, and names the type of its target. */
#ifndef NSIFT_API_VALUES_H
#define NSIFT_API_VALUES_H

#include "api/request.h"

typedef bool OptionSetter(Request *request, const Option *option, void *target, const char *value);

OptionSetter set_flag;           /* bool */
OptionSetter set_text;           /* const char * */
OptionSetter set_choice;         /* const char *, one of the option's value "a|b|c" */
OptionSetter add_text;           /* StrList */
OptionSetter set_decimal;        /* const char *, "point" or "comma" */
OptionSetter add_choices;        /* StrList of comma-separated lists of choices */
OptionSetter set_one_choice;     /* StrList of one choice */
OptionSetter set_period;         /* int64_t nanoseconds above 0 */
OptionSetter add_pattern;        /* Patterns */
OptionSetter add_ids;            /* IdRanges */
OptionSetter set_count;          /* uint64_t */
OptionSetter set_percent;        /* double, from "5%" or "5" */
OptionSetter set_threads;        /* the job's */
OptionSetter set_time;           /* int64_t nanoseconds, from "1.5s" */
OptionSetter add_peak_flops;     /* Peaks */
OptionSetter add_peak_bandwidth; /* Peaks */

#endif
