#include "remote/sha256.h"

#include <array>
#include <memory>

#include <fmt/ranges.h>
#include <glog/logging.h>
#include <openssl/evp.h>

namespace kifumill::remote {

std::string Sha256(std::initializer_list<std::string_view> pieces) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  CHECK(EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr));
  for (const std::string_view piece : pieces) {
    CHECK(EVP_DigestUpdate(hash.get(), piece.data(), piece.size()));
  }
  std::array<unsigned char, 32> digest{};
  CHECK(EVP_DigestFinal_ex(hash.get(), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace kifumill::remote
