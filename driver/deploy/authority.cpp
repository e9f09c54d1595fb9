// `eplc ca`. OpenSSL's own program does the work, so no key passes through this one.
#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>
#include <regex>
#include <set>

#include "codegen/project/process.h"
#include "driver/cli/commands.h"
#include "driver/deploy/agent_address.h"
#include "driver/exit.h"
#include "driver/program.h"
#include "placement/system/system_file.h"
#include "runtime/host/agent/options.h"

namespace eplc::driver {
namespace {

struct AuthorityOptions {
  std::string folder;
  /// `NODE`, `NODE/DEVICE` or `operator:NAME`.
  std::vector<std::string> names;
  /// Adds its nodes, and the default operator.
  std::string system;
  /// DNS names and IP addresses, for clients that check a server's.
  std::vector<std::string> hosts;
};

namespace fs = std::filesystem;

/// It becomes a path, and a common name, which has 64 characters at most.
void check_identity(const std::string& name) {
  static const std::regex kIdentity(R"(operator:\w[\w.@-]*|[A-Za-z][\w-]*(/[\w-][\w.:@-]*)?)");
  if (name.size() <= 64 && name != "ca" && std::regex_match(name, kIdentity)) return;
  throw Failure(Exit::usage, fmt::format("'{}' is not NODE, NODE/DEVICE or operator:NAME, in up to 64 letters, digits "
                                         "and the like; and 'ca' is the authority's own name",
                                         name));
}

std::string alternative_name(const std::string& host) {
  static const std::regex kHost(R"([A-Za-z0-9][A-Za-z0-9.-]*)");
  in6_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1 || inet_pton(AF_INET6, host.c_str(), &address) == 1)
    return "IP:" + host;
  if (host.size() < 256 && std::regex_match(host, kHost)) return "DNS:" + host;
  throw Failure(Exit::usage, fmt::format("--host: '{}' is neither a DNS name nor an IP address", host));
}

std::set<std::string> identities_of(const AuthorityOptions& options) {
  std::set<std::string> names(options.names.begin(), options.names.end());
  if (!options.system.empty()) {
    ir::Sources sources;
    ir::Diagnostics diagnostics;
    const auto system = placement::read_system(read_source(options.system, sources), sources, diagnostics);
    report(diagnostics, sources);
    for (const placement::SystemNode& node : system.value().nodes) {
      if (node.count == 1)
        names.insert(node.name);
      else
        fmt::print(stderr, "eplc: note: each device of {0} needs its own certificate: name it as {0}/KEY\n", node.name);
    }
    names.insert(std::string(host::kOperatorPrefix) + std::string(kDefaultOperator));
  }
  for (const std::string& name : names) check_identity(name);
  return names;
}

class Authority {
 public:
  explicit Authority(const AuthorityOptions& options) : folder_(options.folder) {
    for (const std::string& host : options.hosts) hosts_.push_back(alternative_name(host));
  }

  void found() const {
    if (has("ca.pem") && has("ca.key")) return;
    if (has("ca.pem") || has("ca.key"))
      throw Failure(Exit::fault, fmt::format("'{}' has only one of ca.pem and ca.key", folder_.string()));
    run({request("ca", "eplc test authority",
                 {"-days", "3650", "-addext", "basicConstraints=critical,CA:TRUE,pathlen:0", "-addext",
                  "keyUsage=critical,keyCertSign,cRLSign", "-addext", "subjectKeyIdentifier=hash"})});
    fmt::print("{}\n", (folder_ / "ca.pem").string());
  }

  /// A certificate that is there already stays.
  void certify(std::set<std::string> names) const {
    std::erase_if(names, [&](const std::string& name) { return has(name + ".pem"); });
    std::vector<std::string> more{"-CA",     "ca.pem",
                                  "-CAkey",  "ca.key",
                                  "-days",   "825",
                                  "-addext", "basicConstraints=critical,CA:FALSE",
                                  "-addext", "keyUsage=critical,digitalSignature",
                                  "-addext", "extendedKeyUsage=serverAuth,clientAuth"};
    if (!hosts_.empty()) more.insert(more.end(), {"-addext", fmt::format("subjectAltName={}", fmt::join(hosts_, ","))});
    std::vector<codegen::Job> jobs;
    for (const std::string& name : names) jobs.push_back(request(name, name, more));
    run(jobs);
    for (const std::string& name : names) fmt::print("{}.pem\n", (folder_ / name).string());
  }

 private:
  bool has(const std::string& file) const { return fs::exists(folder_ / file); }

  codegen::Job request(const std::string& file, const std::string& name, const std::vector<std::string>& more) const {
    fs::create_directories((folder_ / file).parent_path());
    const std::string subject = "/CN=" + std::regex_replace(name, std::regex("/"), "\\/");
    std::vector<std::string> command{"openssl",  "req",
                                     "-config",  "/dev/null",
                                     "-x509",    "-noenc",
                                     "-newkey",  "ec",
                                     "-pkeyopt", "ec_paramgen_curve:P-256",
                                     "-subj",    subject,
                                     "-keyout",  "./" + file + ".key",
                                     "-out",     "./" + file + ".pem"};
    command.insert(command.end(), more.begin(), more.end());
    return {command, folder_};
  }

  static void run(const std::vector<codegen::Job>& jobs) {
    for (const codegen::JobResult& result : codegen::run_jobs(jobs)) {
      if (!result.succeeded) throw Failure(Exit::fault, "openssl failed:\n" + result.output);
    }
  }

  fs::path folder_;
  std::vector<std::string> hosts_;
};

void make_authority(const AuthorityOptions& options) try {
  const std::set<std::string> names = identities_of(options);
  const Authority authority(options);
  if (!codegen::find_program("openssl")) throw Failure(Exit::fault, "this needs OpenSSL 3's program; install openssl");
  umask(077);
  authority.found();
  authority.certify(names);
} catch (const fs::filesystem_error& error) {
  throw Failure(Exit::fault, fmt::format("cannot write in '{}': {}", options.folder, error.code().message()));
}

}  // namespace

Command authority_command() {
  Command command{"ca",
                  "Make a test authority, and certificates for nodes and operators",
                  {"eplc ca --system plant.json -o keys", "eplc ca -o keys sensor/17 operator:night-shift"}};
  auto& options = command.runs<AuthorityOptions>(make_authority);
  command.texts("names", "NAME", "NODE, NODE/DEVICE or operator:NAME", options.names);
  command.text("-o", "FOLDER", "Where they go; what is there already stays", options.folder).required();
  command.text("--system", "FILE", "Also each of its nodes, and operator:admin", options.system);
  command.texts("--host", "NAME", "A DNS name or address that they are also for", options.hosts);
  return command;
}

}  // namespace eplc::driver
