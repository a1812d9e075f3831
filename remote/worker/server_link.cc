#include "base/text.h"
#include "net/model_file.h"
#include "remote/worker/link.h"

namespace kifumill::remote {
namespace {

class ServerLink final : public Link {
 public:
  ServerLink(std::string url, const std::string& token, ClientOptions options)
      : url_(std::move(url)),
        authorization_("Authorization: Bearer " + token),
        client_(std::move(options)) {}

  const std::string& url() const override { return url_; }
  Seconds parcel_interval() const override { return Seconds(0.25); }

  Offer FetchOffer(const std::optional<Offer>& known, const std::stop_token& stop) override {
    Call call = {.max_reply_bytes = kMaxOfferBytes};
    if (known) call.headers.push_back("If-None-Match: " + tag_);
    const Answer answer = Ask(kOfferRoute, call, stop);
    if (known && answer.status == 304) return *known;
    if (answer.status == 404) {
      throw Error(url_, "it admits no workers; start gather or run there with --token_file");
    }
    if (answer.status != 200) throw Unwelcome(answer);
    Offer offer = ParseOffer(answer.body, url_);
    tag_ = TagOf(answer.body);
    return offer;
  }

  std::string FetchModel(const Offer& offer, const std::stop_token& stop) override {
    Answer answer = Ask(fmt::format("{}{}", kModelsRoute, offer.sha256),
                        {.max_reply_bytes = net::kMaxModelBytes}, stop);
    if (answer.status == 404) throw Error(url_, "its model has just changed", ErrorKind::kIo);
    if (answer.status != 200) throw Unwelcome(answer);
    return std::move(answer.body);
  }

  Receipt Send(const Parcel& parcel, const std::stop_token& stop) override {
    const std::string bytes = FormatParcel(parcel);
    const Answer answer = Ask(
        kParcelsRoute,
        {.method = "POST", .headers = {"Content-Type: application/octet-stream"}, .body = bytes},
        stop);
    if (answer.status == 413) return SendInHalves(parcel, Unwelcome(answer).cause(), stop);
    if (answer.status != 200 && answer.status != 422) throw Unwelcome(answer);
    // A hotel's login page also has status 200.
    return ParseReceipt(answer.body, url_);
  }

 private:
  // For a proxy with a lower limit than ours.
  Receipt SendInHalves(const Parcel& parcel, const std::string& cause,
                       const std::stop_token& stop) {
    if (parcel.files.size() <= 1) return {parcel.files.size(), {{0, cause}}};
    const auto middle = parcel.files.begin() + std::ssize(parcel.files) / 2;
    Receipt receipt = Send({parcel.run, {parcel.files.begin(), middle}}, stop);
    const Receipt second = Send({parcel.run, {middle, parcel.files.end()}}, stop);
    for (const auto& [file, why] : second.refused) receipt.refused[receipt.files + file] = why;
    receipt.files += second.files;
    return receipt;
  }

  Answer Ask(std::string_view route, Call call, const std::stop_token& stop) {
    call.url = fmt::format("{}{}", url_, route);
    // Without the second, libcurl would wait for leave to send a large body.
    call.headers.insert(call.headers.end(), {authorization_, "Expect:"});
    Answer answer = NamingFile(url_, [&] { return client_.Make(call, stop); });
    if (answer.status == 401) throw Dismissed(url_, Unwelcome(answer).cause());
    return answer;
  }

  Error Unwelcome(const Answer& answer) const {
    return {url_, fmt::format("it answers {}: {}", answer.status, Excerpt(Trim(answer.body), 200)),
            KindOfStatus(answer.status)};
  }

  const std::string url_;
  const std::string authorization_;
  HttpClient client_;
  std::string tag_;  // Of the last offer fetched.
};

}  // namespace

std::unique_ptr<Link> LinkToServer(std::string url, const std::string& token,
                                   ClientOptions options) {
  return std::make_unique<ServerLink>(std::move(url), token, std::move(options));
}

}  // namespace kifumill::remote
