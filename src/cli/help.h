/* --help, made from the tables of commands and options. */
#ifndef NSIFT_CLI_HELP_H
#define NSIFT_CLI_HELP_H

#include "api/request.h"

void help_overview(Buf *out);
void help_command(Buf *out, CommandId id);

#endif
