// What the commands that read a table share: their options, and the loop that rewrites it.
#pragma once

#include <cstddef>
#include <functional>

#include "cli/command_line.h"
#include "cli/table.h"
#include "core/base/status.h"

namespace darkmatter {

// FILE, and the options that settle an ambiguous CSV file.
void DeclareTableOptions(Command command, TableOptions& options);

struct TableJob {
  size_t values = 1;   // About how many to a part.
  size_t workers = 1;  // How many parts at once.
  // Sets a part's replacements, and the problems of its rows. It runs on several threads.
  std::function<Status(TablePart&)> fill;
  // Whether a row with a problem is reported and written as it is, or else ends the job unwritten.
  bool passes_problems = false;
};

// Writes the table to standard output, in order and in whole rows, with a progress bar on a
// terminal. An error says where the output stops. BadInput at the end if any row was passed.
Status RewriteTable(Table& table, const TableJob& job);

}  // namespace darkmatter
