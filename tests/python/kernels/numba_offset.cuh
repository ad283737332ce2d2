#pragma once

constexpr float offset = 10;
