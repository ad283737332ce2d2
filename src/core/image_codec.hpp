#pragma once

#include <string>

#include "kernelpack/image.hpp"

namespace kp {

/// Which of an image's two large fields are encoded along with the rest.
struct ImageParts {
  bool code = true;
  bool listing = true;
};

/// An image as the bytes of image.fbs. Equal images give equal bytes.
std::string encode_image(const Image& image, ImageParts parts = {});
Image decode_image(const std::string& bytes);

}  // namespace kp
