// Completes an operator's sample from its declaration. The tests turn the result into tensors, and
// tools/workloads/ turns it into JSON for the tuner.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::gen {

/// A way to call an operator, other than in its sizes and dtypes.
struct CallVariant {
  std::string title;
  decl::AttrValues attrs{};
  bool with_optional_inputs = true;
};

/// The default call comes first. There is one more for each other value of each choice and flag, for another
/// axis or count, and for leaving out the optional inputs.
std::vector<CallVariant> variants_of(const decl::Op& op);

/// The sample with all of its inputs, their dtypes, and its required attributes.
decl::Sample complete_sample(const decl::Op& op, const decl::SampleRequest& request);

/// The workloads that the operator declares, or else the default one.
decl::Workloads workloads_of(const decl::Op& op);

/// Throws if the catalog has no such operator.
const decl::Op& op_named(const std::string& name);

/// The dtypes that `input` takes in a sample with these attributes.
const decl::DTypes& dtypes_of(const decl::Op& op, const decl::Input& input, const decl::AttrValues& attrs);

}  // namespace raglan::gen
