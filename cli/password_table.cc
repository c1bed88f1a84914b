// darkmatter password wrap and inspect.
#include <absl/strings/str_join.h>

#include <atomic>
#include <chrono>
#include <map>
#include <set>
#include <thread>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/table_job.h"
#include "client/passwords.h"

namespace darkmatter {
namespace {

struct Options {
  std::optional<std::string> column;
  TableOptions table;
  std::string key;                         // of wrap
  std::optional<std::string> user_column;  // of wrap
  bool json = false;                       // of inspect
};

StatusOr<Table> OpenTable(const Options& options) {
  if (options.user_column && !options.column) return BadInput("--user-column needs --column");
  std::vector<std::string> columns;
  if (options.column) columns.push_back(*options.column);
  if (options.user_column) columns.push_back(*options.user_column);
  return Table::Open(options.table, columns);
}

// Empty if the row has none. A column of fixed width pads its values.
std::string_view HashOf(const TablePart::Row& row) {
  return row.problem.ok() ? WithoutBlanks(ByteView(row.fields[0].value).chars()) : "";
}

// Every row has a tweak of its own, so a fast job can fill the server's room for tweak quotas. This
// waits for any quota that merely slows the job, and gives up on one that would stall it.
class PatientWrapper {
 public:
  explicit PatientWrapper(const PasswordWrapper& wrapper) : wrapper_(wrapper) {}

  StatusOr<std::vector<StatusOr<std::string>>> Wrap(std::span<const PasswordWrapper::Row> rows) {
    while (true) {
      auto records = wrapper_.Wrap(rows);
      if (records.ok()) done_ += std::ssize(rows);
      const std::optional<std::chrono::milliseconds> wait = QuotaWait(records.status());
      if (!wait || Clock::now() + *wait > start_ + kGrace + done_.load() * kSlowestRow)
        return records;
      std::this_thread::sleep_for(std::max(*wait, kShortestWait));
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::seconds kGrace{2};
  static constexpr std::chrono::milliseconds kSlowestRow{4};
  static constexpr std::chrono::milliseconds kShortestWait{50};

  const PasswordWrapper& wrapper_;
  const Clock::time_point start_ = Clock::now();
  std::atomic<int64_t> done_ = 0;
};

Status WrapPart(PatientWrapper& wrapper, TablePart& part) {
  std::vector<TablePart::Row*> rows;
  std::vector<PasswordWrapper::Row> hashes;
  for (TablePart::Row& row : part.rows) {
    if (HashOf(row).empty()) continue;
    rows.push_back(&row);
    hashes.push_back({HashOf(row)});
    if (row.fields.size() > 1) hashes.back().user = ByteView(row.fields[1].value).chars();
  }
  DM_ASSIGN(std::vector<StatusOr<std::string>> records, wrapper.Wrap(hashes));
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i]->problem = records[i].status();
    if (records[i].ok() && *records[i] != hashes[i].hash) {
      rows[i]->fields[0].replacement = *std::move(records[i]);
    }
  }
  return OkStatus();
}

Status Wrap(const Home& home, const Options& options) {
  DM_ASSIGN(Table table, OpenTable(options));
  DM_ASSIGN(const std::unique_ptr<Client> client, Client::Create(home.client()));
  DM_ASSIGN(const PasswordWrapper wrapper, PasswordWrapper::Open(*client, options.key));
  PatientWrapper patient(wrapper);
  const Pace& pace = wrapper.evaluator().pace();
  return RewriteTable(table, {.values = pace.tweaks * (options.user_column ? 2 : 1),
                              .workers = pace.workers,
                              .fill = std::bind_front(WrapPart, std::ref(patient)),
                              .passes_problems = true});
}

class Census {
 public:
  // Gives the row's problem, if it has one.
  Status Count(const TablePart::Row& row) {
    if (row.problem.ok() && HashOf(row).empty()) return OkStatus();
    const StatusOr<PasswordHashInfo> info =
        row.problem.ok() ? InspectPasswordHash(HashOf(row)) : row.problem;
    if (!info.ok()) {
      ++unreadable_;
      return info.status();
    }
    ++(info->key_ids.empty() ? unwrapped_ : records_)[info->scheme];
    for (const KeyId& id : std::set(info->key_ids.begin(), info->key_ids.end())) ++keys_[ToHex(id)];
    return OkStatus();
  }

  uint64_t unreadable() const { return unreadable_; }

  Status PrintText() const {
    std::vector<std::vector<std::string>> rows = {{"COUNT", "KIND", "NAME"}};
    for (const auto& [kind, counts] : {std::pair("records of scheme", &records_),
                                       {"records with a layer under key", &keys_},
                                       {"unwrapped hashes of scheme", &unwrapped_}}) {
      for (const auto& [name, count] : *counts) rows.push_back({std::to_string(count), kind, name});
    }
    if (unreadable_ > 0) rows.push_back({std::to_string(unreadable_), "unreadable rows"});
    return PrintTable(rows);
  }

  // No name needs escaping: each is a scheme's or is in hex.
  Status PrintJson() const {
    const auto object = [](const Counts& counts) {
      return absl::StrJoin(counts, ", ", [](std::string* out, const auto& entry) {
        *out += fmt::format("\"{}\": {}", entry.first, entry.second);
      });
    };
    return Print(
        R"({{"records": {{{}}}, "keys": {{{}}}, "unwrapped": {{{}}}, "unreadable": {}}}{})",
        object(records_), object(keys_), object(unwrapped_), unreadable_, '\n');
  }

 private:
  using Counts = std::map<std::string, uint64_t>;

  Counts records_;
  Counts keys_;
  Counts unwrapped_;
  uint64_t unreadable_ = 0;
};

Status Inspect(const Options& options) {
  constexpr size_t kRowsAtOnce = 4096;
  DM_ASSIGN(Table table, OpenTable(options));
  Census census;
  while (true) {
    DM_ASSIGN(const TablePart part, table.Next(kRowsAtOnce));
    if (part.text.empty()) break;
    for (const TablePart::Row& row : part.rows) {
      const Status problem = census.Count(row);
      if (!problem.ok()) PrintError(Message(WithContext(table.Place(row.line), problem)));
    }
  }
  for (const std::string& warning : table.Warnings()) Warn(warning);
  DM_TRY(options.json ? census.PrintJson() : census.PrintText());
  if (census.unreadable() == 0) return OkStatus();
  return BadInput("{} of the rows could not be read", census.unreadable());
}

void DeclareInput(Command command, Options& options) {
  command.Option("--column", "NAME", options.column,
                 "The file is CSV, and this column has the hashes; by default, each line is one");
  DeclareTableOptions(command, options.table);
}

}  // namespace

void DeclarePasswordTable(Command password) {
  Command wrap = password.Add(
      "wrap", "Protect existing hashes, or records under an old key, without the passwords",
      {"darkmatter password wrap hashes.txt > records.txt",
       "darkmatter password wrap --column password --user-column id users.csv > wrapped.csv"});
  Options& wrapping = wrap.Runs(Wrap);
  wrap.Option("--key", "NAME", wrapping.key, "By default, the first of the client's password_keys");
  wrap.Option("--user-column", "NAME", wrapping.user_column,
              "Bind each record to the user id in this column");
  DeclareInput(wrap, wrapping);

  Command inspect =
      password.Add("inspect", "Count records by inner scheme and by key id",
                   {"darkmatter password inspect records.txt",
                    "darkmatter password inspect --column password --json users.csv"});
  Options& inspecting = inspect.Runs(Inspect);
  inspect.Flag("--json", inspecting.json, "Print one JSON object");
  DeclareInput(inspect, inspecting);
}

}  // namespace darkmatter
