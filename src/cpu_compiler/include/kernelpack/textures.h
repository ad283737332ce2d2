// Textures and surfaces. A source may mention them, but a kernel that can reach one is refused.
#pragma once

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

#define __KP_REFUSED(kind, name)                    \
  template <class Texel = void, class... Arguments> \
  __device__ Texel name(Arguments...) {             \
    __kp_refuse(kind " (" #name ")");               \
    return Texel();                                 \
  }
#define __KP_TEXTURE(name) __KP_REFUSED("textures", name)
#define __KP_SAMPLED(name) __KP_TEXTURE(name) __KP_TEXTURE(name##Lod) __KP_TEXTURE(name##Grad)
#define __KP_SURFACE(name) \
  __KP_REFUSED("surfaces", name##read) __KP_REFUSED("surfaces", name##write)

// clang-format off
__KP_TEXTURE(tex1Dfetch) __KP_TEXTURE(tex2Dgather)
__KP_SAMPLED(tex1D) __KP_SAMPLED(tex1DLayered) __KP_SAMPLED(tex2D) __KP_SAMPLED(tex2DLayered)
__KP_SAMPLED(tex3D) __KP_SAMPLED(texCubemap) __KP_SAMPLED(texCubemapLayered)
__KP_SURFACE(surf1D) __KP_SURFACE(surf1DLayered) __KP_SURFACE(surf2D) __KP_SURFACE(surf2DLayered)
__KP_SURFACE(surf3D) __KP_SURFACE(surfCubemap) __KP_SURFACE(surfCubemapLayered)
    // clang-format on
