#include "cli/table_job.h"

#include <algorithm>
#include <memory>

#include "cli/output.h"
#include "cli/progress.h"
#include "client/pipeline.h"

namespace darkmatter {
namespace {

class Writer {
 public:
  Writer(const Table& table, bool passes_problems)
      : table_(table), passes_problems_(passes_problems) {}

  Status Write(TablePart& part) {
    for (auto row = part.rows.begin(); row != part.rows.end(); ++row) {
      if (row->problem.ok()) continue;
      Status problem = WithContext(table_.Place(row->line), row->problem);
      if (!passes_problems_) {
        part.text.resize(row->begin);
        part.rows.erase(row, part.rows.end());
        DM_TRY(PrintBytes(table_.Render(part)));
        return problem;
      }
      progress_.Clear();
      PrintError(Message(problem));
      ++passed_;
    }
    DM_TRY(PrintBytes(table_.Render(part)));
    rows_ += part.rows.size();
    progress_.Show(rows_, part.fraction);
    return OkStatus();
  }

  Status Finish(const Status& status) {
    progress_.Clear();
    for (const std::string& warning : table_.Warnings()) Warn(warning);
    if (!status.ok()) return WithContext("the output is incomplete", status);
    if (passed_ == 0) return OkStatus();
    return BadInput(
        "{} of {} rows could not be read; they are in the output, unchanged{}", passed_, rows_,
        passed_ == rows_ && !table_.is_csv() ? "; if the file is CSV, give --column" : "");
  }

 private:
  const Table& table_;
  const bool passes_problems_;
  Progress progress_{"rows"};
  uint64_t rows_ = 0;
  uint64_t passed_ = 0;
};

}  // namespace

void DeclareTableOptions(Command command, TableOptions& options) {
  command.Argument("FILE", options.file, "By default, standard input");
  command.Option("--delimiter", "CHAR", options.delimiter,
                 "What separates cells, such as ';' or tab, if the header does not show it");
  command.Option("--encoding", "NAME", options.encoding,
                 "utf-8 or windows-1252, if the file does not show it");
  command.Option("--header-line", "N", options.header_line, 1, 2 * kHeaderSearchRows,
                 "The line of the header, if more than one could be it");
  command.Flag("--ragged", options.ragged, "Accept rows with too many or too few cells");
}

Status RewriteTable(Table& table, const TableJob& job) {
  Writer writer(table, job.passes_problems);
  return writer.Finish(RunInOrder(job.workers, [&](const std::stop_token& stop) -> StatusOr<Task> {
    auto part = std::make_shared<TablePart>();
    DM_ASSIGN(*part, table.Next(job.values, stop));
    if (part->text.empty()) return Task();
    return Task([&, part]() -> StatusOr<Delivery> {
      const Status filled = job.fill(*part);
      if (!filled.ok()) return WithContext(table.Place(part->first_line), filled);
      return Delivery([&writer, part] { return writer.Write(*part); });
    });
  }));
}

}  // namespace darkmatter
