#include "cli/options/remote.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/options/process.h"
#include "remote/s3_bucket.h"

namespace kifumill::cli {
namespace {

Path AuthoritiesFromFlags() {
  constexpr uint64_t kMaxBundleBytes = 16 << 20;
  if (FLAGS_tls_ca.empty()) return {};
  if (ReadFile(FLAGS_tls_ca, kMaxBundleBytes).find("CERTIFICATE-----") == std::string::npos) {
    throw Error(FLAGS_tls_ca, "it holds no certificate in PEM form");
  }
  return FLAGS_tls_ca;
}

std::shared_ptr<remote::Bucket> BucketFromFlags() {
  if (FLAGS_bucket.empty()) return nullptr;
  remote::S3Options options = remote::S3FromEnvironment(FLAGS_bucket);
  options.client.authorities = AuthoritiesFromFlags();
  return OpenS3(std::move(options));
}

std::shared_ptr<remote::Link> LinkFromFlags() {
  if (FLAGS_server.empty()) return LinkToBucket(BucketFromFlags());
  if (!FLAGS_bucket.empty()) throw UsageError("a worker takes --server or --bucket, not both");
  const std::string url = remote::BaseUrl(FLAGS_server, "--server");
  if (FLAGS_token_file.empty()) throw UsageError("--server needs --token_file");
  if (!FLAGS_tls_ca.empty() && !Lowercase(url).starts_with("https")) {
    throw UsageError("--tls_ca needs a --server that starts with https://");
  }
  return remote::LinkToServer(url, remote::ReadToken(FLAGS_token_file),
                              {.authorities = AuthoritiesFromFlags()});
}

}  // namespace

Flags HomeFlags() {
  return Join({FlagsOf({Group::kRemote, Group::kAdmitting}),
               {{.name = "max_games_per_model",
                 .help = "Tell workers elsewhere to wait for the trainer once they have sent this "
                         "many games of the newest model; 0 never does."}}});
}

Flags JoiningFlags() {
  return Join(
      {FlagsOf({Group::kJoining, Group::kRemote}),
       {{.name = "token_file", .help = "For --server, a file whose first line is a token."}}});
}

std::optional<remote::HomeOptions> HomeFromFlags(const Invocation& invocation) {
  if (!FLAGS_token_file.empty() && FLAGS_listen.empty()) {
    throw UsageError("--token_file admits workers at --listen, so give that too");
  }
  if (FLAGS_bucket_chunks && FLAGS_bucket.empty())
    throw UsageError("--bucket_chunks needs --bucket");
  if (!FLAGS_min_worker_release.empty() && !remote::ParseRelease(FLAGS_min_worker_release)) {
    throw UsageError("--min_worker_release must be a release such as " KIFUMILL_VERSION);
  }
  if (FLAGS_token_file.empty() && FLAGS_bucket.empty()) {
    if (FLAGS_min_worker_release.empty()) return std::nullopt;
    throw UsageError("--min_worker_release needs --token_file or --bucket");
  }

  remote::HomeOptions home = {.run = RunDirectoryFromFlags(),
                              .publisher = {.settings = invocation.stored,
                                            .max_games_per_model = FLAGS_max_games_per_model,
                                            .min_release = FLAGS_min_worker_release},
                              .bucket = BucketFromFlags(),
                              .put_chunks = FLAGS_bucket_chunks};
  for (const Flag& flag :
       FlagsOf({Group::kData, Group::kRecipe, Group::kGame, Group::kSearch, Group::kPlay})) {
    home.publisher.setting_names.push_back(flag.name);
  }
  if (!FLAGS_token_file.empty())
    home.tokens = std::make_shared<remote::TokenList>(FLAGS_token_file);
  remote::ReadRunId(home.run);
  return home;
}

void CheckBucket(const std::optional<remote::HomeOptions>& home, const std::stop_token& stop) {
  try {
    if (home && home->bucket) ReadOwnOffer(*home->bucket, remote::ReadRunId(home->run), stop);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kIo) throw;
  }
}

remote::MembershipOptions MembershipFromFlags(const Invocation& invocation) {
  for (const char* flag : {"model", "output_dir", "holdout_dir", "sgf_dir"}) {
    if (FlagValue(flag).empty()) continue;
    throw UsageError(fmt::format(
        "--{} does not go with --server or --bucket: the run has the models and gets the games",
        flag));
  }
  const bool waits_for_ever =
      (FLAGS_run_forever || FLAGS_wait_for_model) && !invocation.Has("give_up_after");
  return {.link = LinkFromFlags(),
          .spools = RunDirectoryFromFlags().base() / "spool",
          .abort_file = FLAGS_abort_file,
          .release = KIFUMILL_VERSION,
          .max_spool_bytes = FLAGS_max_spool_mb << 20,
          .patience = waits_for_ever ? std::nullopt : std::optional(DurationFlag("give_up_after"))};
}

}  // namespace kifumill::cli
