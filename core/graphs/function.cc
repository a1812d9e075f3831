#include "core/function.h"

#include <fmt/ranges.h>

#include "core/gradients.h"
#include "core/graphs/trace.h"

namespace kifumill::core {

Function::Function(Body body, Signature signature)
    : body_(std::move(body)), signature_(std::move(signature)) {}

Values Function::operator()(const Values& arguments) {
  std::vector<TensorSpec> specs;
  for (const Value& argument : arguments) specs.push_back(argument.spec());
  if (Trace::Current() || GradientTape::IsRecording()) {
    SignatureFor(specs);
    return body_(arguments);
  }
  std::vector<Tensor> tensors;
  for (const Value& argument : arguments) tensors.push_back(argument.tensor());
  const std::vector<Tensor> results = Concrete(specs).Run(tensors);
  return {results.begin(), results.end()};
}

const Executor& Function::Concrete(const std::vector<TensorSpec>& arguments) {
  const Signature signature = SignatureFor(arguments);
  const std::scoped_lock lock(mutex_);
  for (const Executor& trace : traces_) {
    const auto spec_of = [&](Output input) { return trace.graph().spec(input); };
    if (std::ranges::equal(trace.graph().inputs(), signature, {}, spec_of, &Parameter::spec)) {
      return trace;
    }
  }
  return traces_.emplace_back(std::make_shared<const Graph>(TraceGraph(body_, signature)));
}

Signature Function::SignatureFor(const std::vector<TensorSpec>& arguments) const {
  if (signature_.empty()) {
    Signature exact;
    for (const TensorSpec& spec : arguments) exact.push_back({"x", spec});
    return exact;
  }
  if (std::ranges::equal(signature_, arguments, &TensorSpec::Accepts, &Parameter::spec)) {
    return signature_;
  }
  std::vector<std::string> wanted;
  std::vector<std::string> given;
  wanted.reserve(signature_.size());
  given.reserve(arguments.size());
  for (const auto& [name, spec] : signature_) wanted.push_back(name + ": " + Format(spec));
  for (const TensorSpec& spec : arguments) given.push_back(Format(spec));
  Fail("the arguments ({}) do not fit the signature ({})", fmt::join(given, ", "),
       fmt::join(wanted, ", "));
}

Graph TraceGraph(const Function::Body& body, const Signature& signature,
                 const std::vector<std::string>& output_names) {
  Trace trace;
  Values inputs;
  for (const auto& [name, spec] : signature) inputs.push_back(trace.Input(name, spec));
  return trace.Finish(body(inputs), output_names);
}

}  // namespace kifumill::core
