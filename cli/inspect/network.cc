#include "cli/inspect/network.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "core/channels.h"
#include "core/graph_def.h"
#include "net/katago/model.h"
#include "net/katago/network.h"
#include "net/model_file.h"
#include "net/symmetric_weights.h"
#include "net/thawing.h"
#include "settings/options/built_in.h"
#include "settings/options/network.h"

namespace kifumill::cli {
namespace {

struct NetworkReport {
  nlohmann::ordered_json json;
  std::string text;
};

int PrintTensor(const Settings& settings, std::string_view kind, const core::Tensor& tensor) {
  nlohmann::ordered_json json = {{"kind", kind},
                                 {"name", settings.tensor},
                                 {"dtype", Name(tensor.dtype())},
                                 {"shape", tensor.shape()}};
  core::VisitType(tensor.dtype(), [&]<typename T>(T) { json["values"] = tensor.ToVector<T>(); });
  PrintSummary(settings, json, settings.tensor + " = " + Format(tensor, tensor.size()));
  return 0;
}

void AddTensorRow(const std::string& name, const core::CheckpointEntry& entry,
                  NetworkReport& report) {
  report.json["variables"].push_back({{"name", name},
                                      {"dtype", Name(entry.spec.dtype)},
                                      {"shape", entry.spec.shape},
                                      {"partitions", entry.partitions}});
  const bool is_split =
      std::ranges::any_of(entry.partitions, [](int64_t parts) { return parts > 1; });
  report.text +=
      fmt::format("\n  {:<48} {}{}", name, Format(entry.spec),
                  is_split ? fmt::format(" in ({}) parts", fmt::join(entry.partitions, ", ")) : "");
}

void AddCounts(const core::Graph& graph, int64_t parameters, NetworkReport& report) {
  std::map<std::string, int> counts;
  for (const core::Node& node : graph.nodes()) ++counts[std::string(node.op())];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [op, count] : counts) parts.push_back(fmt::format("{} {}", count, op));
  const int64_t multiplications = CountMultiplications(graph);
  report.json.update({{"parameters", parameters},
                      {"multiplications", multiplications},
                      {"operations", graph.nodes().size()},
                      {"ops", counts}});
  report.text +=
      fmt::format("\n{}; {} a position\n{}: {}", Counted(parameters, "parameter"),
                  Counted(multiplications, "multiplication"),
                  Counted(std::ssize(graph.nodes()), "operation"), fmt::join(parts, ", "));
}

void AddArchitecture(const net::Architecture& architecture, bool is_symmetric,
                     NetworkReport& report) {
  report.json.update({{"network", Describe(architecture)}, {"symmetric", is_symmetric}});
  report.text += "\nnetwork: " + Describe(architecture) + (is_symmetric ? ", symmetric" : "");
  ForEachMember(architecture,
                [&](const char* name, auto value) { report.json["architecture"][name] = value; });
}

void AddProvenance(const net::Provenance& provenance, NetworkReport& report) {
  auto stated = nlohmann::ordered_json::parse(FormatProvenance(provenance));
  stated.erase("version");
  report.json.update(stated);
  stated.erase("settings");
  for (const auto& entry : stated.items()) {
    const auto& value = entry.value();
    report.text +=
        fmt::format("\n{}: {}", entry.key(),
                    value.is_string() ? Excerpt(value.get<std::string>()) : value.dump());
  }
  if (!provenance.settings.empty()) report.text += "\nsettings:";
  for (const auto& [name, value] : provenance.settings) {
    report.text += fmt::format(" --{}={}", Excerpt(name), Excerpt(value, /*length=*/200));
  }
}

void AddNetwork(const Settings& settings, net::Network& network, NetworkReport& report) {
  const core::Graph graph = network.TraceInference();
  AddArchitecture(network.architecture(), IsSymmetric(network), report);
  AddProvenance(network.provenance(), report);
  int64_t parameters = 0;
  for (const core::Variable& variable : network.store().TrainableVariables())
    parameters += core::NumElements(variable.shape());
  AddCounts(graph, parameters, report);

  report.text += fmt::format("\nchannels alive, with |gamma| > {}:\n  {:<20} {:>9} {:>9}",
                             settings.alive_threshold, "convolution", "in", "out");
  for (const auto& layer : core::ChannelMap(graph, network.store())
                               .Report(static_cast<float>(settings.alive_threshold))) {
    report.json["convolutions"].push_back(
        {{"name", layer.name},
         {"gamma", layer.gamma.empty() ? nullptr : nlohmann::ordered_json(layer.gamma)},
         {"inputs", layer.inputs},
         {"alive_inputs", layer.live_inputs},
         {"channels", layer.outputs},
         {"alive", layer.live_outputs}});
    report.text += fmt::format("\n  {:<20} {:>9} {:>9}  {}", layer.name,
                               fmt::format("{}/{}", layer.live_inputs, layer.inputs),
                               fmt::format("{}/{}", layer.live_outputs, layer.outputs),
                               layer.gamma.empty() ? "no gamma" : layer.gamma);
  }
}

void AddModel(const net::Model& model, NetworkReport& report) {
  report.json.update({{"game", model.input.game().name()},
                      {"board_size", model.input.board_size},
                      {"input_features", Name(model.input.features)},
                      {"input_layout", Name(model.layout)}});
  report.text += fmt::format(" for {}, {}", Describe(model.input), Name(model.layout));
  if (model.komi) {
    report.json["komi"] = *model.komi;
    report.text += fmt::format(", komi {}", *model.komi);
  }
  if (model.network) {
    const net::Architecture& architecture = model.network->architecture;
    AddArchitecture(
        architecture,
        CanBeSymmetric(architecture) && IsSymmetric(Thaw(model, architecture, /*seed=*/0)), report);
  }
  if (!model.boards.empty()) {
    report.json["boards"] = model.boards;
    report.text += fmt::format("\nboards: {}", fmt::join(model.boards, ", "));
  }
  if (model.step) {
    report.json["step"] = *model.step;
    report.text += fmt::format("\nstep: {}", *model.step);
  }
  AddProvenance(model.provenance, report);
}

std::string ExtensionOf(const Path& path) { return Lowercase(path.extension().string()); }

int InspectKataGo(const Settings& settings, const net::katago::Network& network,
                  NetworkReport report) {
  if (!settings.tensor.empty()) throw UsageError("--tensor cannot read a network of KataGo's");
  report.json.update({{"input_features", Name(game::FeatureSet::kKataGo)},
                      {"katago_name", network.name},
                      {"katago_version", network.version},
                      {"parameters", network.parameters}});
  PrintSummary(settings, report.json,
               fmt::format("{} for any board: {}, with {} parameters", report.text,
                           net::katago::Describe(network), network.parameters));
  return 0;
}

}  // namespace

bool IsCheckpoint(const Path& path) {
  // A folder with more in it than checkpoints is not one of them.
  const auto is_other = [](const DirectoryEntry& entry) {
    return entry.name.find(".tfrecord") != std::string::npos;
  };
  return core::FindCheckpoint(path) &&
         (!is_directory(path) || std::ranges::none_of(LocalFileSystem().List(path), is_other));
}

int InspectCheckpoint(const Settings& settings, const Path& path) {
  const core::Checkpoint checkpoint(settings::CheckpointAt(path));
  if (!settings.tensor.empty())
    return PrintTensor(settings, "checkpoint", checkpoint.Read(settings.tensor));

  NetworkReport report = {{{"kind", "checkpoint"}, {"path", checkpoint.prefix().string()}},
                          fmt::format("{}: a checkpoint of {}", checkpoint.prefix().string(),
                                      Counted(std::ssize(checkpoint.entries()), "variable"))};
  for (const auto& [name, entry] : checkpoint.entries()) {
    // Reading verifies the checksums.
    if (entry.spec.dtype == core::DType::kFloat32 || IsInteger(entry.spec.dtype))
      checkpoint.Read(name);
    AddTensorRow(name, entry, report);
  }
  try {
    net::Network network(checkpoint);
    AddNetwork(settings, network, report);
  } catch (const Error& error) {
    report.text += "\nno network: " + error.cause();
  }
  PrintSummary(settings, report.json, report.text);
  return 0;
}

bool IsModel(const Path& path) {
  return ExtensionOf(path) == net::kModelExtension || ExtensionOf(path) == net::kOnnxExtension ||
         ExtensionOf(path) == ".pb" || Lowercase(path.native()).ends_with(".bin.gz") ||
         settings::NamesBuiltIn(path.native());
}

int InspectModel(const Settings& settings, const Path& path) {
  NetworkReport report = {{{"kind", "model"}, {"path", path.string()}},
                          path.string() + ": a model"};
  core::Graph graph;
  if (ExtensionOf(path) == ".pb") {
    graph =
        NamingFile(path, [&] { return core::ImportGraphDef(ReadFile(path, net::kMaxModelBytes)); });
  } else {
    net::Model model = settings::LoadModelOrBuiltIn(path);
    if (model.katago) return InspectKataGo(settings, *model.katago, report);
    AddModel(model, report);
    // This graph has the weights under their own names.
    graph = model.network ? GraphOf(*model.network) : std::move(model.graph);
    if (!model.obstacle.empty() && settings.tensor.empty()) {
      report.json["obstacle"] = model.obstacle;
      const char* lead = TakesOwnPlanes(model) ? "\n" : "\nit needs ONNX Runtime, because of ";
      PrintSummary(settings, report.json, report.text + lead + model.obstacle);
      return 0;
    }
  }
  if (!settings.tensor.empty()) {
    return NamingFile(path, [&] {
      const bool has_port = settings.tensor.find(':') != std::string::npos;
      const core::Tensor* constant =
          graph.constant(graph.FindTensor(has_port ? settings.tensor : settings.tensor + ":0"));
      if (!constant) Fail("\"{}\" is computed, and has no stored values", settings.tensor);
      return PrintTensor(settings, "model", *constant);
    });
  }

  int64_t parameters = 0;
  for (core::Output tensor; tensor.node < std::ssize(graph.nodes()); ++tensor.node) {
    const core::Tensor* weights = graph.constant(tensor);
    if (!weights || weights->dtype() != core::DType::kFloat32) continue;
    parameters += weights->size();
    AddTensorRow(graph.node(tensor).name,
                 {weights->spec(), core::Shape(weights->shape().size(), 1)}, report);
  }
  AddCounts(graph, parameters, report);
  PrintSummary(settings, report.json, report.text);
  return 0;
}

}  // namespace kifumill::cli
