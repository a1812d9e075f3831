#pragma once

#include <deque>
#include <mutex>

#include <set>
#include "remote/inspector.h"

namespace kifumill::remote {

struct PublisherOptions {
  // The settings that workers take, and their values for as long as the run has no manifest.
  std::vector<std::string> setting_names = {};
  store::Settings settings = {};
  // Workers wait for a newer model once they have sent so many games of the newest. 0 is no limit.
  int64_t max_games_per_model = 0;
  std::string min_release = {};
};

// An offer, and all that goes with it.
struct Edition {
  Offer offer;
  GameForm form;
  std::shared_ptr<const std::string> model;  // Its file.
  int64_t earlier_games = 0;                 // About so many of it were there when it was loaded.
};

// Keeps the offer up to date with a run's manifest and its newest usable model. Thread-safe.
class Publisher {
 public:
  Publisher(store::RunDirectory run, PublisherOptions options)
      : run_(std::move(run)), options_(std::move(options)) {}

  // Looks at the run, from one thread at a time. If it throws, the last offer stands.
  void Refresh();
  // Empty while the run has no model.
  std::optional<Edition> edition() const;
  // One of the last few that were offered, since a worker may ask just as the offer changes.
  // Otherwise null.
  std::shared_ptr<const std::string> FindModel(std::string_view sha256) const;

  void CountGames(std::string_view model, int64_t games);

 private:
  struct Stamp {
    Path file;
    uint64_t size = 0;
    int64_t modified_micros = 0;

    auto operator<=>(const Stamp&) const = default;
  };

  Stamp StampOf(const Path& file) const;
  store::Settings ReadSettings() const;
  // Empty if the present edition's model is still the one.
  std::optional<Edition> LoadNewerModel(const store::Settings& settings);
  Edition Load(const Path& file, const store::Settings& settings) const;
  int64_t EstimateGames(const std::string& model, const store::Settings& settings) const;
  std::string IdentifyRun(const Path& oldest_model) const;

  const store::RunDirectory run_;
  const PublisherOptions options_;
  Stamp offered_;
  std::set<Stamp> unusable_;

  mutable std::mutex mutex_;
  std::deque<Edition> editions_;  // One for each model, the newest first.
  int64_t games_of_model_ = 0;
};

// What tells this run from others, once it has made an offer.
std::optional<std::string> ReadRunId(const store::RunDirectory& run);

}  // namespace kifumill::remote
