#pragma once

#define CUBIC(x) ((x) * (x) * (x) - 2.0f)
