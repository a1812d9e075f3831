#include "remote/s3_bucket.h"

#include <sstream>

#include <boost/property_tree/xml_parser.hpp>

#include "base/clock.h"
#include "base/text.h"
#include "remote/backoff.h"
#include "remote/protocol.h"

namespace kifumill::remote {
namespace {

using Xml = boost::property_tree::ptree;

// A page has 1,000 keys of up to 1 KB.
constexpr size_t kMaxPageBytes = 8 << 20;

// Empty if it is no XML.
Xml ParseXml(const std::string& text) {
  Xml xml;
  std::istringstream stream(text);
  try {
    read_xml(stream, xml);
  } catch (const boost::property_tree::ptree_error&) {
    xml.clear();
  }
  return xml;
}

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return std::string(Trim(value ? value : ""));
}

class S3Bucket final : public Bucket {
 public:
  explicit S3Bucket(S3Options options) : options_(std::move(options)), client_(options_.client) {}

  const std::string& url() const override { return url_; }

  std::optional<std::string> Get(const std::string& key, size_t max_bytes,
                                 const std::stop_token& stop) override {
    return Ask(key, {.url = UrlOf(key), .max_reply_bytes = max_bytes}, stop);
  }

  void Put(const std::string& key, std::string_view bytes, const std::stop_token& stop) override {
    const Call call = {.method = "PUT", .url = UrlOf(key), .body = bytes};
    if (!Ask(key, call, stop)) throw Error(url_ + key, "the store did not take it", ErrorKind::kIo);
  }

  void Copy(const std::string& from, const std::string& to, const std::stop_token& stop) override {
    const Call call = {
        .method = "PUT", .url = UrlOf(to), .headers = {"x-amz-copy-source: " + PathOf(from)}};
    const std::optional<std::string> answer = Ask(to, call, stop);
    // Status 200 says only that the copy began.
    if (answer && ParseXml(*answer).count("CopyObjectResult") == 0) {
      throw Error(url_ + to, "the store did not finish the copy", ErrorKind::kIo);
    }
  }

  void Delete(const std::string& key, const std::stop_token& stop) override {
    Ask(key, {.method = "DELETE", .url = UrlOf(key)}, stop);
  }

  Page List(const std::string& prefix, const std::string& page,
            const std::stop_token& stop) override {
    // The query is signed as it stands, so its keys are in order.
    const std::string url =
        fmt::format("{}/{}?{}list-type=2&prefix={}", options_.endpoint, options_.name,
                    page.empty() ? "" : fmt::format("continuation-token={}&", PercentEncoded(page)),
                    PercentEncoded(options_.prefix + prefix));
    const Xml xml =
        ParseXml(Ask(prefix, {.url = url, .max_reply_bytes = kMaxPageBytes}, stop).value_or(""));
    const auto result = xml.get_child_optional("ListBucketResult");
    if (!result) throw Error(url_ + prefix, "the answer is no listing of an S3 store");
    Page listed = {.next = result->get("NextContinuationToken", "")};
    if (result->get("IsTruncated", "") != "true") listed.next.clear();
    for (const auto& [tag, object] : *result) {
      const std::string key = object.get("Key", "");
      if (tag != "Contents" || !key.starts_with(options_.prefix + prefix)) continue;
      listed.objects.push_back(
          {key.substr(options_.prefix.size()), object.get<uint64_t>("Size", 0)});
    }
    return listed;
  }

 private:
  std::string PathOf(const std::string& key) const {
    return fmt::format("/{}/{}", options_.name, PercentEncoded(options_.prefix + key, "/"));
  }
  std::string UrlOf(const std::string& key) const { return options_.endpoint + PathOf(key); }

  // The body of the answer. Empty if there is no such object.
  std::optional<std::string> Ask(const std::string& key, Call call, const std::stop_token& stop) {
    constexpr int kAttempts = 4;
    if (call.method == "PUT") call.headers.emplace_back("content-type: application/octet-stream");
    Backoff backoff;
    for (int attempt = 1;; ++attempt) {
      const Call sent = Signed(call, options_.key, UnixMicros() / 1'000'000);
      try {
        return BodyOf(NamingFile(url_ + key, [&] { return client_.Make(sent, stop); }), url_ + key);
      } catch (const Error& error) {
        const bool is_last = error.kind() != ErrorKind::kIo || attempt == kAttempts;
        if (is_last || !SleepFor(backoff.Next(), stop)) throw;
      }
    }
  }

  // Of an error, only these two fields are shown. Others repeat the request, with its credentials.
  static std::optional<std::string> BodyOf(Answer answer, const std::string& path) {
    if (answer.status / 100 == 2) return std::move(answer.body);
    const Xml xml = ParseXml(answer.body);
    const std::string code = xml.get("Error.Code", "");
    if (code == "NoSuchKey") return std::nullopt;
    const std::string cause =
        fmt::format("the store answers {} {}: {}", answer.status, Excerpt(code),
                    Excerpt(xml.get("Error.Message", ""), 200));
    // The environment cannot change, so only a new start can have a better key.
    if (code == "ExpiredToken" || code == "InvalidAccessKeyId" || code == "SignatureDoesNotMatch") {
      throw Dismissed(path, cause);
    }
    throw Error(path, cause,
                code == "RequestTimeout" ? ErrorKind::kIo : KindOfStatus(answer.status));
  }

  const S3Options options_;
  const std::string url_ = fmt::format("s3://{}/{}", options_.name, options_.prefix);
  HttpClient client_;
};

}  // namespace

S3Options S3FromEnvironment(std::string_view url) {
  const auto refuse = [](const std::string& cause) { throw Error("", cause, ErrorKind::kMisuse); };
  constexpr std::string_view kScheme = "s3://";
  const std::vector<std::string_view> parts = Lowercase(url).starts_with(kScheme)
                                                  ? Split(url.substr(kScheme.size()), "/")
                                                  : std::vector<std::string_view>();
  if (parts.empty() || PercentEncoded(parts[0]) != parts[0]) {
    refuse("--bucket must be s3://NAME or s3://NAME/PREFIX");
  }
  S3Options options = {.name = std::string(parts[0]),
                       .endpoint = Environment("AWS_ENDPOINT_URL"),
                       .key = {.region = Environment("AWS_REGION"),
                               .id = Environment("AWS_ACCESS_KEY_ID"),
                               .secret = Environment("AWS_SECRET_ACCESS_KEY"),
                               .session_token = Environment("AWS_SESSION_TOKEN")}};
  for (const std::string_view part : std::span(parts).subspan(1)) {
    options.prefix.append(part).append("/");
  }
  if (options.key.id.empty() || options.key.secret.empty()) {
    refuse("--bucket needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment");
  }
  if (options.key.region.empty()) options.key.region = "us-east-1";
  if (options.endpoint.empty()) {
    options.endpoint = fmt::format("https://s3.{}.amazonaws.com", options.key.region);
  }
  options.endpoint = BaseUrl(options.endpoint, "AWS_ENDPOINT_URL");
  return options;
}

std::unique_ptr<Bucket> OpenS3(S3Options options) {
  return std::make_unique<S3Bucket>(std::move(options));
}

}  // namespace kifumill::remote
