// darkmatter up.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <list>
#include <thread>

#include "cli/commands.h"
#include "cli/output.h"
#include "store/config.h"

namespace darkmatter {
namespace {

using Clock = std::chrono::steady_clock;

// How long a daemon has to stop, beyond its own deadline for draining, before it is killed.
constexpr std::chrono::seconds kGrace{5};

// A daemon, which outlives neither this object nor this process.
class Child {
 public:
  // `index` is a server's number if that is 2 or more, and otherwise empty.
  Child(Path program, std::string index, std::chrono::seconds drain)
      : program_(std::move(program)), index_(std::move(index)), drain_(drain) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    Terminate();
    while (Check().ok() && pid_ > 0) {
      if (Clock::now() > *deadline_) kill(pid_, SIGKILL);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  Status Start(const Home& home) {
    std::array<int, 2> ends{};
    if (access(program_.c_str(), X_OK) != 0 || pipe2(ends.data(), O_CLOEXEC) != 0) {
      return FileError("run", program_, errno);
    }
    output_ = Descriptor(ends[0]);
    const Descriptor write_end(ends[1]);
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) return FileError("run", program_, errno);
    if (pid_ > 0) return OkStatus();

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent && dup2(write_end.get(), STDOUT_FILENO) >= 0) {
      execl(program_.c_str(), program_.c_str(), "--home", home.root.c_str(),
            index_.empty() ? nullptr : "--index", index_.c_str(), nullptr);
    }
    _exit(127);
  }

  // Asks it to stop, and does not wait.
  void Terminate() {
    if (pid_ <= 0 || deadline_) return;
    deadline_ = Clock::now() + drain_ + kGrace;
    kill(pid_, SIGTERM);
  }

  // Passes on SIGHUP, once the daemon is ready: until then that signal might end it.
  void Reload() {
    reload_is_due_ = !ready();
    if (pid_ > 0 && ready()) kill(pid_, SIGHUP);
  }

  // An error, once, when it has ended.
  Status Check() {
    int status = 0;
    if (pid_ <= 0 || waitpid(pid_, &status, WNOHANG) == 0) return OkStatus();
    pid_ = 0;
    const std::string name =
        program_.filename().string() + (index_.empty() ? "" : " --index " + index_);
    if (WIFSIGNALED(status)) {
      return Unavailable("{} was killed by signal {}", name, WTERMSIG(status));
    }
    const int code = WEXITSTATUS(status);
    return (code == 2 ? BadInput : Unavailable)("{} {} (exit code {})", name,
                                                ready() ? "stopped" : "failed to start", code);
  }

  // Its standard output, or -1 once that is closed.
  int output() const { return output_.get(); }
  bool ready() const { return heard_.find("\nready\n") != std::string::npos; }

  void ReadOutput() {
    std::array<char, 4096> buffer{};
    const ssize_t count = read(output(), buffer.data(), buffer.size());
    if (count <= 0) {
      output_ = Descriptor();
    } else if (!ready()) {
      heard_.append(buffer.data(), count);
      if (reload_is_due_) Reload();
    }
  }

 private:
  Path program_;
  std::string index_;
  std::chrono::seconds drain_;
  bool reload_is_due_ = false;
  pid_t pid_ = 0;
  Descriptor output_;
  std::string heard_ = "\n";
  std::optional<Clock::time_point> deadline_;
};

// From now on SIGHUP, SIGINT, SIGTERM and SIGCHLD arrive only through this descriptor.
StatusOr<Descriptor> WatchSignals() {
  const auto watched = {SIGHUP, SIGINT, SIGTERM, SIGCHLD};
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : watched) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  // Children would inherit one that is ignored, as under nohup, and exit codes would be thrown
  // away.
  for (const int signal : watched) std::signal(signal, SIG_DFL);
  const int fd = signalfd(-1, &signals, SFD_CLOEXEC);
  if (fd < 0) return FileError("watch", "signals", errno);
  return Descriptor(fd);
}

// Returns OK when asked to stop, and an error when a child ends.
Status Supervise(std::list<Child>& children, const Descriptor& signals) {
  bool announced = false;
  while (true) {
    std::vector<pollfd> watched = {{signals.get(), POLLIN}};
    for (const Child& child : children) watched.push_back({child.output(), POLLIN});
    if (poll(watched.data(), watched.size(), -1) < 0) continue;

    size_t index = 1;
    for (Child& child : children) {
      if (watched[index++].revents != 0) child.ReadOutput();
    }
    // Ctrl-C ends the children too, but Linux hands over SIGINT and SIGTERM before SIGCHLD.
    if (signalfd_siginfo info{};
        watched[0].revents != 0 && read(signals.get(), &info, sizeof info) > 0) {
      if (info.ssi_signo == SIGINT || info.ssi_signo == SIGTERM) return OkStatus();
      for (Child& child : children) {
        if (info.ssi_signo == SIGHUP) child.Reload();
        DM_TRY(child.Check());
      }
    }
    if (!announced && std::ranges::all_of(children, &Child::ready)) {
      announced = true;
      DM_TRY(Print("ready\n"));
    }
  }
}

Status Up(const Home& home) {
  std::error_code error;
  const Path self = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) return FileError("read", "/proc/self/exe", error.value());
  DM_ASSIGN(const Descriptor signals, WatchSignals());

  std::list<Child> children;
  // A daemon reports its own bad configuration.
  const auto start = [&](const char* program, std::string index, const auto& config) {
    const std::chrono::seconds drain = config.ok() ? config->drain : DaemonConfig().drain;
    return children.emplace_back(self.parent_path() / program, std::move(index), drain).Start(home);
  };
  if (Exists(home.dealer())) {
    DM_TRY(start("darkmatter-dealer", "", LoadDealerConfig(home.dealer())));
  }
  for (const size_t index : home.PresentServers()) {
    DM_TRY(start("darkmatter-server", index == 1 ? "" : std::to_string(index),
                 LoadServerConfig(home.server(index))));
  }
  if (children.empty()) return RequireFolder(home.server());

  Status status = Supervise(children, signals);
  for (Child& child : children) child.Terminate();  // All at once; their destructors wait.
  return status;
}

}  // namespace

void DeclareUp(Command parent) {
  parent
      .Add("up", "Run this home's dealer and servers until SIGINT or SIGTERM; SIGHUP is passed on",
           {"darkmatter --home ~/oprf up    # prints `ready` once all are listening"})
      .Runs(Up);
}

}  // namespace darkmatter
