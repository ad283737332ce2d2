// Loads texels, and converts those that are not filtered.
#pragma once

#include "../small_floats.cuh"
#include "addressing.cuh"

namespace kp::textures {

using __kp::Texel;

/// The bits of each of a texel's channels, and 0 for those that it lacks.
inline Texel load(const void* texels, TexelFormat format, int index) {
  const int bytes = format.channel_bytes * format.channels;
  const auto* words = static_cast<const u32*>(texels);
  if (format.channel_bytes == 4) {
    words += i64(index) * format.channels;
    return {words[0], format.channels > 1 ? words[1] : 0, format.channels > 2 ? words[2] : 0,
            format.channels > 2 ? words[3] : 0};
  }
  if (bytes == 8) {
    words += i64(index) * 2;
    return {words[0] & 0xffff, words[0] >> 16, words[1] & 0xffff, words[1] >> 16};
  }

  // One load for all channels, since each load is a gather.
  u32 word = 0;
  if (bytes == 1) {
    word = static_cast<const unsigned char*>(texels)[index];
  } else if (bytes == 2) {
    word = static_cast<const u16*>(texels)[index];
  } else {
    word = words[index];
  }
  if (format.channel_bytes == 2) {
    return {word & 0xffff, word >> 16, 0, 0};
  }
  return {word & 0xff, word >> 8 & 0xff, word >> 16 & 0xff, word >> 24};
}

inline Texel load_or_border(const Texture& texture, const TextureLevel& level, TexelFormat format,
                            int index) {
  Texel texel = load(level.texels, format, max(index, 0));
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    texel.channel[i] = pick(index == outside, texture.border[i], texel.channel[i]);
  }
  return texel;
}

inline ChannelKind kind_of(TexelFormat format, int channel) {
  const bool is_alpha = channel > 0 && channel == format.channels - 1;
  return pick(format.kind == ChannelKind::srgb && is_alpha, ChannelKind::unsigned_fraction,
              format.kind);
}

inline int sign_extended(u32 bits, int bytes) {
  const int unused = 32 - 8 * bytes;
  return int(bits << unused) >> unused;
}

/// A GPU keeps 8 bits of an sRGB code's linear value. This is the exponent of the highest.
inline int srgb_exponent(u32 code) {
  return -7 + (code >= 32) + (code >= 48) + (code >= 64) + (code >= 96) + (code >= 136) +
         (code >= 184) + (code >= 248);
}

/// The linear value of each sRGB code, in units of the lowest of those 8 bits: the standard's
/// curve, rounded to nearest.
__device__ constexpr unsigned char srgb_significands[256] = {
    0,   5,   10,  15,  20,  25,  30,  35,  40,  45,  50,  55,  60,  66,  72,  78,  85,  92,  99,
    107, 115, 123, 131, 140, 150, 159, 169, 180, 190, 201, 213, 224, 118, 125, 131, 138, 145, 152,
    159, 166, 174, 182, 190, 198, 206, 215, 224, 233, 121, 126, 131, 136, 141, 146, 151, 156, 162,
    168, 173, 179, 185, 191, 197, 204, 105, 108, 112, 115, 118, 122, 125, 129, 133, 136, 140, 144,
    148, 152, 156, 160, 164, 169, 173, 177, 182, 186, 191, 195, 200, 205, 209, 214, 219, 224, 229,
    234, 120, 122, 125, 128, 130, 133, 136, 139, 142, 145, 148, 151, 154, 157, 160, 163, 166, 169,
    172, 176, 179, 182, 186, 189, 192, 196, 199, 203, 206, 210, 214, 217, 221, 225, 229, 232, 236,
    240, 244, 248, 126, 128, 130, 132, 134, 136, 138, 141, 143, 145, 147, 149, 152, 154, 156, 158,
    161, 163, 165, 168, 170, 173, 175, 178, 180, 182, 185, 188, 190, 193, 195, 198, 200, 203, 206,
    209, 211, 214, 217, 219, 222, 225, 228, 231, 234, 237, 240, 242, 123, 124, 126, 127, 129, 130,
    132, 133, 135, 137, 138, 140, 141, 143, 145, 146, 148, 150, 151, 153, 155, 156, 158, 160, 161,
    163, 165, 167, 169, 170, 172, 174, 176, 178, 179, 181, 183, 185, 187, 189, 191, 193, 195, 197,
    199, 201, 203, 205, 207, 209, 211, 213, 215, 217, 219, 221, 223, 225, 227, 229, 232, 234, 236,
    238, 120, 121, 122, 123, 125, 126, 127, 128};

inline float from_srgb(u32 code) {
  return float(srgb_significands[code]) * power_of_two<float>(srgb_exponent(code) - 7);
}

/// Unlike a conversion, a texture unit leaves a signalling NaN as it is.
inline u32 widened_half(u32 code) {
  const bool signals = (code & 0x7e00) == 0x7c00;
  return bits_of(__kp_half_to_float(code)) & pick(signals, ~0x00400000u, ~0u);
}

/// The result of point filtering.
inline u32 converted(ChannelKind kind, int bytes, u32 bits) {
  const int largest = pick(bytes == 1, 0xff, 0xffff);
  switch (kind) {
    case ChannelKind::signed_integer:
      return sign_extended(bits, bytes);
    case ChannelKind::real:
      return bytes == 4 ? bits : widened_half(bits);
    case ChannelKind::unsigned_fraction:
      return bits_of(float(int(bits)) / float(largest));
    case ChannelKind::signed_fraction:
      return bits_of(float(max(sign_extended(bits, bytes), -(largest / 2))) / float(largest / 2));
    case ChannelKind::srgb:
      return bits_of(from_srgb(bits));
    default:
      return bits;
  }
}

/// For any format, so it is compiled once.
__attribute__((cold, noinline)) inline Texel converted(const Texture& texture, Texel texel) {
  const TexelFormat format = texture.format;
#pragma nounroll
  for (int i = 0; i < format.channels; ++i) {
    texel.channel[i] = converted(kind_of(format, i), format.channel_bytes, texel.channel[i]);
  }
  return texel;
}

}  // namespace kp::textures
