#pragma once

#include "remote/bucket.h"
#include "remote/s3_signature.h"

namespace kifumill::remote {

struct S3Options {
  std::string name;
  std::string prefix;    // Empty, or with a slash at its end.
  std::string endpoint;  // Without one.
  S3Key key;
  ClientOptions client = {};
};

// For "s3://NAME/PREFIX", with the endpoint, the region and the key from AWS's environment
// variables. Throws an Error of kind kMisuse if something is missing or malformed.
S3Options S3FromEnvironment(std::string_view url);

// A bucket of any store that speaks S3. A call that is throttled, times out or meets a fault of the
// store is made again a few times, with backoff.
std::unique_ptr<Bucket> OpenS3(S3Options options);

}  // namespace kifumill::remote
