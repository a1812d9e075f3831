#include "status/dashboard.h"

#include <algorithm>
#include <ranges>

#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "status/history_view.h"
#include "status/replay.h"
#include "store/model_names.h"

namespace kifumill::status {
namespace {

using Json = nlohmann::ordered_json;
using gather::Gatherer;
using gather::Rate;
using gather::Status;
using gather::Tally;
using monitor::Counter;
using monitor::Gauge;

constexpr size_t kShownSkips = 100;

monitor::Metrics MetricsOf(const Status& status) {
  const Tally& all = status.standing.all;
  const gather::Summary& pass = status.last_pass;
  monitor::Metrics metrics = {
      Counter("games", "Games that have arrived in the run.", all.games),
      Counter("examples", "Examples that have arrived in the run.", all.examples),
      Counter("moves", "Moves in those games.", all.moves),
      Counter("black_wins", "Games that Black won.", all.black_wins),
      Counter("white_wins", "Games that White won.", all.white_wins),
      Counter("resignations", "Games that ended by resignation.", all.resignations),
      Counter("gathered_files", "Files that this process has gathered.", status.files),
      Counter("gathered_examples", "Examples that this process has put in chunks.",
              status.examples),
      Counter("chunks", "Chunks that this process has written.", status.chunks),
      Counter("passes", "Passes that this process has made.", status.passes),
      Counter("failed_passes", "Passes that ended in an error.", status.failed_passes),
      Gauge("backlog_files", "Files with examples that wait for a chunk.",
            status.standing.held_files),
      Gauge("backlog_examples", "Examples that wait for a chunk to fill.", pass.held_examples),
      Gauge("skipped_files", "Files that are damaged or do not fit the run.", pass.skipped.size()),
      Gauge("left_out_files", "Files of models that are too old to gather.", pass.left_out),
      Gauge("last_pass_duration_seconds", "How long the last good pass took.", pass.seconds),
      Gauge("last_pass_timestamp_seconds", "When the last good pass ended.",
            static_cast<double>(status.last_pass_micros) / 1e6),
      Gauge("games_per_second", "Games finished, over five minutes.", status.rate.games),
      Gauge("examples_per_second", "Examples made, over five minutes.", status.rate.examples)};
  const auto add_rates = [&](const std::string& label, const std::map<std::string, Rate>& rates) {
    for (const auto& [name, rate] : rates) {
      metrics.push_back(Gauge(label + "_games_per_second", "Games by " + label + ".", rate.games)
                            .For(label, name));
      metrics.push_back(
          Gauge(label + "_examples_per_second", "Examples by " + label + ".", rate.examples)
              .For(label, name));
    }
  };
  add_rates("worker", status.worker_rates);
  add_rates("model", status.model_rates);
  return metrics;
}

Json WithRate(Json json, const Rate& rate) {
  json["games_per_second"] = rate.games;
  json["examples_per_second"] = rate.examples;
  return json;
}

Json ModelsJson(const Status& status, const HistoryView& history) {
  std::vector<std::string> names;
  names.reserve(status.standing.models.size());
  for (const auto& [name, tally] : status.standing.models) names.push_back(name);
  std::ranges::sort(names, store::IsOlderModel);
  Json models = Json::array();
  for (const std::string& name : names) {
    const Tally& tally = status.standing.models.at(name);
    const auto rate = status.model_rates.find(name);
    models.push_back(WithRate({{"name", name},
                               {"games", tally.games},
                               {"examples", tally.examples},
                               {"moves", tally.moves},
                               {"black_wins", tally.black_wins},
                               {"white_wins", tally.white_wins},
                               {"known_endings", tally.known_endings},
                               {"resignations", tally.resignations}},
                              rate == status.model_rates.end() ? Rate{} : rate->second));
    history.Describe(name, models.back());
  }
  return models;
}

Json ReplayJson(const std::string& file, const Replay& replay) {
  Json steps = Json::array();
  for (const Replay::Step& step : replay.steps) {
    Json& json = steps.emplace_back(Json::object());
    if (step.move) json["move"] = *step.move;
    if (!step.black.empty()) json["black"] = step.black;
    if (!step.white.empty()) json["white"] = step.white;
    if (!step.empty.empty()) json["empty"] = step.empty;
    if (step.value) json["value"] = std::round(*step.value * 1e3) / 1e3;
  }
  return {{"file", file},
          {"model", gather::ModelOf(file)},
          {"worker", replay.worker},
          {"board_size", replay.board_size},
          {"result", replay.result},
          {"steps", std::move(steps)}};
}

Json TokensJson(const remote::Home* home) {
  Json tokens = Json::array();
  if (!home) return tokens;
  for (const auto& [name, sent] : home->senders()) {
    tokens.push_back({{"name", name},
                      {"games", sent.games},
                      {"files", sent.files},
                      {"bytes", sent.bytes},
                      {"refused", sent.refused},
                      {"last_time", sent.last_micros / 1'000'000}});
  }
  return tokens;
}

std::string TroubleOf(const Gatherer& gatherer, const remote::Home* home) {
  const std::string trouble = gatherer.Trouble();
  return trouble.empty() && home ? home->trouble() : trouble;
}

// Called on the server's thread alone.
class Details {
 public:
  Details(const Gatherer& gatherer, const DashboardOptions& options)
      : gatherer_(gatherer),
        home_(options.home),
        examiner_(options.examiner),
        layout_(options.layout) {}

  std::string operator()() {
    const Status status = gatherer_.status();
    std::vector<Error> skips = status.last_pass.skipped;
    try {
      history_.Refresh(gatherer_.run());
    } catch (const Error& error) {
      skips.insert(skips.begin(), error);
    }
    Json details = {
        {"error", TroubleOf(gatherer_, home_)},
        {"findings", FindingsJson(examiner_ ? examiner_->findings() : std::vector<Finding>())},
        {"examples_per_chunk", status.standing.examples_per_chunk},
        {"board_size", status.standing.board_size},
        {"models", ModelsJson(status, history_)},
        {"history", history_.lines()},
        {"ratings", history_.ratings()},
        {"tokens", TokensJson(home_)}};
    Json& workers = details["workers"] = Json::array();
    for (const auto& [name, rate] : status.worker_rates) {
      workers.push_back(WithRate({{"name", name}}, rate));
    }
    Json& timeline = details["timeline"] = Json::array();
    for (const auto& [time, rate] : status.timeline) {
      timeline.push_back(WithRate({{"time", time}}, rate));
    }
    Json& skipped = details["skipped"] = Json::array();
    for (const Error& error : std::span(skips).first(std::min(skips.size(), kShownSkips))) {
      skipped.push_back({{"path", error.path()}, {"cause", error.cause()}});
    }
    details["latest_games"] = LatestGames(status.standing.latest_games);
    return details.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

 private:
  Json LatestGames(std::span<const std::string> files) {
    std::map<std::string, Json> old = std::exchange(replays_, {});
    Json games = Json::array();
    for (const std::string& file : files) {
      try {
        const Path path = gatherer_.run().selfplay() / file;
        replays_[file] = old.contains(file)
                             ? std::move(old[file])
                             : ReplayJson(file, ReadReplay(path, layout_, gatherer_.run().fs()));
        games.push_back(replays_[file]);
      } catch (const Error& error) {
        VLOG(1) << "cannot draw " << error.what();
      }
    }
    return games;
  }

  const Gatherer& gatherer_;
  const remote::Home* home_;
  const Examiner* examiner_;
  go::Layout layout_;
  HistoryView history_;
  std::map<std::string, Json> replays_;
};

}  // namespace

monitor::Subject Dashboard(const Gatherer& gatherer, const DashboardOptions& options) {
  const remote::Home* home = options.home;
  const auto metrics = [&gatherer, home, more = options.more_metrics] {
    monitor::Metrics all = MetricsOf(gatherer.status());
    if (more) std::ranges::copy(more(), std::back_inserter(all));
    if (home) std::ranges::copy(home->Metrics(), std::back_inserter(all));
    return all;
  };
  return {.role = options.role,
          .metrics = metrics,
          .trouble = [&gatherer, home] { return TroubleOf(gatherer, home); },
          .details = Details(gatherer, options)};
}

}  // namespace kifumill::status
