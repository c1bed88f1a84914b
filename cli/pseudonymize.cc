// darkmatter pseudonymize.
#include <atomic>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/table_job.h"
#include "client/client.h"
#include "core/text/normalize.h"

namespace darkmatter {
namespace {

struct Options {
  std::vector<std::string> columns;
  std::string key = "default";
  std::string tweak;
  std::vector<std::string> normalize;
  TableOptions table;
};

// Leaves a field empty if it is to stay as it is.
Status Normalize(const Normalizer& normalizer, TablePart::Row& row) {
  for (TablePart::Field& field : row.fields) {
    DM_ASSIGN(field.value, normalizer(field.value));
    if (field.value.size() > kMaxInputSize) {
      return BadInput("the value is over the limit of {} bytes", kMaxInputSize);
    }
  }
  return OkStatus();
}

// Warns, once each, of what changes a pseudonym and cannot be seen.
class HiddenSpaces {
 public:
  HiddenSpaces(const Table& table, bool rule_was_chosen)
      : table_(table), around_(rule_was_chosen) {}

  void Check(std::string_view value, uint64_t line) {
    if (WithoutBlanks(value) != value && !around_.exchange(true)) {
      Warn(table_.Place(line) +
           ": spaces around a value change its pseudonym; give --normalize trim to drop them, or "
           "--normalize none to keep them");
    }
    if (value.find("\u00a0") != std::string_view::npos && !no_break_.exchange(true)) {
      Warn(table_.Place(line) +
           ": a value has a no-break space, which gives another pseudonym than a plain one");
    }
  }

 private:
  const Table& table_;
  std::atomic<bool> around_;
  std::atomic<bool> no_break_ = false;
};

Status Pseudonymize(const Home& home, const Options& options) {
  if (options.columns.empty()) return BadInput("give --column NAME for each column to replace");
  DM_ASSIGN(const Normalizer normalizer, Normalizer::Parse(options.normalize));
  DM_TRY(ValidateTweak(options.tweak));
  DM_ASSIGN(Table table, Table::Open(options.table, options.columns));
  DM_ASSIGN(const std::unique_ptr<Client> client, Client::Create(home.client()));
  DM_ASSIGN(const std::unique_ptr<Evaluator> evaluator, client->Open(options.key));
  DM_TRY(evaluator->key().ValidateTweak(options.tweak));

  HiddenSpaces spaces(table, !options.normalize.empty());
  const auto fill = [&](TablePart& part) -> Status {
    std::vector<TablePart::Field*> fields;
    std::vector<ByteView> inputs;
    for (TablePart::Row& row : part.rows) {
      if (row.problem.ok()) row.problem = Normalize(normalizer, row);
      if (!row.problem.ok()) break;
      for (TablePart::Field& field : row.fields) {
        const std::string_view value = ByteView(field.value).chars();
        if (value.empty()) continue;
        spaces.Check(value, row.line);
        fields.push_back(&field);
        inputs.emplace_back(value);
      }
    }
    if (inputs.empty()) return OkStatus();
    DM_ASSIGN(const Outputs outputs, evaluator->Evaluate({{&options.tweak, 1}, inputs}));
    for (size_t i = 0; i < fields.size(); ++i) fields[i]->replacement = ToHex(outputs[i]);
    return OkStatus();
  };
  return RewriteTable(table, {evaluator->pace().per_tweak, evaluator->pace().workers, fill});
}

}  // namespace

void DeclarePseudonymize(Command parent) {
  Command command = parent.Add(
      "pseudonymize", "Replace columns of a CSV file with their outputs, as eval prints them",
      {"darkmatter pseudonymize --column email --normalize email users.csv > shared.csv",
       "darkmatter pseudonymize --column from --column to --tweak study-7 < calls.csv"});
  Options& options = command.Runs(Pseudonymize);
  command.Option("--column", "NAME", options.columns, "A column to replace, in any letter case");
  command.Option("--key", "NAME", options.key, "The key, or NAME@ID for one version of it");
  command.Option("--tweak", "TEXT", options.tweak,
                 "Public text; tables with different tweaks cannot be joined");
  command.Option("--normalize", "RULE", options.normalize,
                 "none, trim, lower or email, on top of Unicode NFC");
  DeclareTableOptions(command, options.table);
}

}  // namespace darkmatter
